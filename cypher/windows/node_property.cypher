// What an algorithm left on a projection's nodes, as lists.
// Parameters: graph, property. Columns: nodes, values.
CALL gds.graph.nodeProperty.stream($graph, $property, ['*'], {concurrency: 1})
YIELD nodeId, propertyValue
RETURN collect(nodeId) AS nodes, collect(propertyValue) AS values
