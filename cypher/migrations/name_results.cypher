// Format 1 replaced results in place, so they are whole only if the latest run finished.
MATCH (run:Run), (workspace:Workspace)
WITH run, workspace ORDER BY run.started DESC LIMIT 1
WHERE run.finished IS NOT NULL
SET workspace.results = run.id
