// Project a window's stored transfers: a PAYS edge for each pair of accounts, with the value that it sent.
// Pseudo-accounts such as CASH are left out.
// Louvain's result depends on the order of the edges, and a sum's last digit on the order of its terms. So both are
// sorted and one thread reads them, and the order in which files were loaded does not matter.
// Parameters: graph (a name), start, end.
MATCH (payer)-[t:TRANSFER]->(payee)
USING INDEX SEEK t:TRANSFER(at)
WHERE t.at >= $start AND t.at < $end AND payer <> payee
WITH payer, payee, collect(abs(coalesce(t.value, t.amount))) AS terms
WHERE payer.pseudo IS NULL AND payee.pseudo IS NULL
WITH payer, payee,
     CASE WHEN size(terms) <= 2 THEN terms ELSE COLLECT { UNWIND terms AS term RETURN term ORDER BY term } END AS terms
WITH payer, payee, reduce(total = 0.0, term IN terms | total + term) AS value
ORDER BY payer.id, payee.id
RETURN gds.graph.project($graph, payer, payee, {relationshipType: 'PAYS', relationshipProperties: {value: value}},
                         {readConcurrency: 1})
