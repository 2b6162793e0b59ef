// The ten most suspect communities of unusual flows, each with up to 15 transfers.
// Columns: rank, id, pattern, size, lead, shown (a path for a transfer).
MATCH (community:UnusualCommunity)
WHERE community.priority >= 0 AND EXISTS { (:UnusualWindow {fingerprint: community.fingerprint}) }
WITH community ORDER BY community.priority DESC, community.id LIMIT 10
WITH collect(community) AS top
UNWIND range(1, size(top)) AS rank
WITH rank, top[rank - 1] AS community
// include browser/parts/flows
RETURN rank, community.id AS id, community.pattern AS pattern, community.size AS size, community.lead AS lead, shown
