// The run whose results the workspace shows, and the last that began.
// Parameters: longest_commit (seconds). Columns: shown and latest (their properties, or null), revision (the ledger's),
// is_switching (whether a run's results are being committed).
MATCH (workspace:Workspace)
RETURN head(COLLECT { MATCH (run:Run) WHERE run.id = workspace.results RETURN properties(run) }) AS shown,
       head(COLLECT { MATCH (run:Run) RETURN properties(run) ORDER BY run.started DESC LIMIT 1 }) AS latest,
       coalesce(workspace.revision, '') AS revision,
       EXISTS {
         MATCH (switch:Lock {name: 'switch'})
         WHERE switch.since > datetime.realtime() - duration({seconds: $longest_commit})
       } AS is_switching
