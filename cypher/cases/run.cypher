// A run, with all that it showed.
// Parameters: id. Columns: run, queue (null where it made none), same_ledger, and versions: what the alerts said that
// no earlier run has vouched for or, for a run of format 1, all that they said.
MATCH (run:Run {id: $id}), (workspace:Workspace)
OPTIONAL MATCH (queue:Queue {run: $id})
WITH run, workspace, queue, coalesce(queue.added, queue.versions) AS numbers
RETURN properties(run) AS run, properties(queue) AS queue, run.revision = workspace.revision AS same_ledger,
       COLLECT {
         MATCH (version:AlertVersion) WHERE version.number IN numbers
         RETURN properties(version) ORDER BY version.number
       } AS versions
