// Mark the workspace as between two formats. Parameters: old, new.
MATCH (workspace:Workspace)
SET workspace.format = $new, workspace.upgrading_from = $old
