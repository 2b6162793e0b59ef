// Whether the database holds nothing but its Workspace node. Columns: empty.
RETURN COUNT { () } = COUNT { (:Workspace) } AND COUNT { ()-[]->() } = 0 AS empty
