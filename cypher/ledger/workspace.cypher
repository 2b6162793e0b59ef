// The Workspace node. Columns: properties.
MATCH (workspace:Workspace)
RETURN properties(workspace) AS properties
