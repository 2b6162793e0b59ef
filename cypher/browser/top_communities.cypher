// The ten communities with the highest value of one indicator, each with up to 15 transfers. Those that have it as
// their pattern come first, and among equals those that moved most. The table gives each one's rank and value.
// Parameters: indicator (a pattern's name, or gae_error).
// Columns: rank, id, pattern, value, size, lead, shown (a path for a transfer).
WITH COLLECT { MATCH (window:Window) RETURN window.fingerprint } AS current
MATCH (community:Community)
WHERE community[$indicator] > 0 AND community.fingerprint IN current
WITH community
ORDER BY coalesce(community.pattern, '') = $indicator DESC, community[$indicator] DESC, community.amount DESC, community.id
LIMIT 10
WITH collect(community) AS top
UNWIND range(1, size(top)) AS rank
WITH rank, top[rank - 1] AS community
// include browser/parts/flows
RETURN rank, community.id AS id, community.pattern AS pattern, community[$indicator] AS value, community.size AS size,
       community.lead AS lead, shown
