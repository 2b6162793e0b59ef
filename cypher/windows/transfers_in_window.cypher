// The transfers of one window, for project.cypher. Parameters: start, end.
MATCH (payer)-[t:TRANSFER]->(payee)
USING INDEX SEEK t:TRANSFER(at)
WHERE t.at >= $start AND t.at < $end AND payer <> payee
