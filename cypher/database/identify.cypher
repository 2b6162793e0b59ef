// Whether this database is a workspace.
// Columns: format and revision (null where it is none), has_nodes.
OPTIONAL MATCH (workspace:Workspace)
RETURN workspace.format AS format, workspace.revision AS revision, EXISTS { () } AS has_nodes
LIMIT 1
