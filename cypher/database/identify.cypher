// Whether this database is a workspace.
// Columns: format (null where it is none; the old one until an upgrade is whole), is_upgrading, revision, has_nodes.
OPTIONAL MATCH (workspace:Workspace)
RETURN coalesce(workspace.upgrading_from, workspace.format) AS format,
       workspace.upgrading_from IS NOT NULL AS is_upgrading, workspace.revision AS revision, EXISTS { () } AS has_nodes
LIMIT 1
