// Record the queue as a run left it. It is never changed.
// Parameters: queue (the fields of Queue in toolkit/runs.py, revision, added (the numbers of the versions that this run
// added to the register), and lists with an item for each alert in rank
// order: alerts (ids), versions (numbers), scores, breakdowns (JSON), statuses, changes ('new', 'grown' or '')).
MATCH (run:Run {id: $queue.run})
CREATE (run)-[:SHOWED]->(queue:Queue)
SET queue = $queue
