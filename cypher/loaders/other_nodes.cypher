// Every node but the Workspace. Columns: labels, properties.
MATCH (n)
WHERE NOT n:Workspace
RETURN labels(n) AS labels, properties(n) AS properties
