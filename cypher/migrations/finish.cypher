// Mark the upgrade as whole.
MATCH (workspace:Workspace)
REMOVE workspace.upgrading_from
