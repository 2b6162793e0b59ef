// Mark an empty database as a workspace. `revision` changes whenever the ledger does.
// Parameters: format, revision.
MERGE (workspace:Workspace {format: $format})
ON CREATE SET workspace.revision = $revision
