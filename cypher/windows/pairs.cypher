// A projection's edges, as lists, which travel far faster than rows.
// Parameters: graph. Columns: payers, payees, values.
CALL gds.graph.relationshipProperty.stream($graph, 'value', ['PAYS'], {concurrency: 1})
YIELD sourceNodeId, targetNodeId, propertyValue
RETURN collect(sourceNodeId) AS payers, collect(targetNodeId) AS payees, collect(propertyValue) AS values
