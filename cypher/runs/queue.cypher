// What the queue of the last whole run was made with, if there is one. Columns: queue.
MATCH (workspace:Workspace), (queue:Queue)
WHERE queue.run = workspace.results
RETURN queue {.run, .at, .notes, .our_bank, .threshold, .model, .signals, .checks} AS queue
