// Project a graph that is given as lists: of banks, countries or unusual flows, or a window on a cluster's worker.
// Parameters: graph (a name); payers, payees (numbers) and values, with an item for each pair, sorted.
UNWIND range(0, size($payers) - 1) AS pair
RETURN gds.graph.project($graph, $payers[pair], $payees[pair],
                         {relationshipType: 'PAYS', relationshipProperties: {value: $values[pair]}},
                         {readConcurrency: 1})
