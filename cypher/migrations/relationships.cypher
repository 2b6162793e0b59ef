// Every relationship, for a safety copy. Columns: start, end, type, properties.
MATCH (start)-[link]->(end)
RETURN elementId(start) AS start, elementId(end) AS end, type(link) AS type, properties(link) AS properties
