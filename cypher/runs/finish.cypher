// Make a run the one whose results the workspace shows. Parameters: id.
MATCH (run:Run {id: $id}), (workspace:Workspace)
SET run.finished = datetime({timezone: 'Z'}), workspace.results = run.id
