// HITS, unweighted, for a fixed number of iterations: GDS has no test of convergence. It is streamed because the mutate
// mode of GDS 2.13 stores the authority scores as the hub scores too.
// Parameters: graph, iterations. Columns: nodes, hubs, authorities.
CALL gds.hits.stream($graph, {relationshipTypes: ['PAYS'], hitsIterations: $iterations, concurrency: 1, logProgress: false})
YIELD nodeId, values
RETURN collect(nodeId) AS nodes, collect(values.hub) AS hubs, collect(values.auth) AS authorities
