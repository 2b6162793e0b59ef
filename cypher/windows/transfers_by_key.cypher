// Chosen transfers, for project.cypher. Parameters: keys.
UNWIND $keys AS key
MATCH (payer)-[t:TRANSFER]->(payee)
WHERE id(t) = key AND payer <> payee
