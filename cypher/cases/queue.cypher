// The queue that a run showed. Parameters: run. Columns: queue.
MATCH (queue:Queue {run: $run})
RETURN properties(queue) AS queue
