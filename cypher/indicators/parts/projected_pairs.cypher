// Who paid whom inside some of a projection's communities. A run asks for one community of each shape.
// Parameters: graph, communities (a map from each of their nodes to its community).
CALL gds.graph.relationships.stream($graph, ['PAYS'], {concurrency: 1})
YIELD sourceNodeId AS payer, targetNodeId AS payee
WITH payer, payee, $communities[toString(payer)] AS community
WHERE community = $communities[toString(payee)]
