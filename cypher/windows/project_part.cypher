// Project the part of a projection that some of its nodes pay.
// Parameters: graph (a name), whole (the projection's), payers.
CALL gds.graph.relationships.stream($whole, ['PAYS'], {concurrency: 1})
YIELD sourceNodeId AS payer, targetNodeId AS payee
WHERE payer IN $payers
WITH payer, payee
RETURN gds.graph.project($graph, payer, payee, {relationshipType: 'PAYS'}, {readConcurrency: 1})
