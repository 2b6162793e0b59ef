// Every node, for a safety copy. Columns: node, labels, properties.
MATCH (node)
RETURN elementId(node) AS node, labels(node) AS labels, properties(node) AS properties
