// Record the queue as a run left it. It is never changed.
// Parameters: run (its id), revision, at, and facts: notes (where a search was cut), our_bank, model (the learnt one's
// digest), signals (the text of the user's own), and lists with an item for each alert in rank order: alerts (ids),
// versions (numbers of AlertVersion nodes), scores, breakdowns (JSON), statuses, changes ('new', 'grown' or '').
CREATE (queue:Queue {run: $run, revision: $revision, at: $at})
SET queue += $facts
WITH queue
MATCH (run:Run {id: $run})
CREATE (run)-[:SHOWED]->(queue)
