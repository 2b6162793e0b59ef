// The latest community of each of some accounts, and those that they were in during their alerts.
// Those of unusual flows come first, then the latest.
// Parameters: accounts, limit. Columns: id, start, size, pattern, is_unusual.
UNWIND $accounts AS account
MATCH (:Account {id: account})-[:MEMBER_OF]->(community)
WITH DISTINCT community
RETURN community.id AS id, community.window_start AS start, community.size AS size, community.pattern AS pattern,
       community:UnusualCommunity AS is_unusual
ORDER BY is_unusual DESC, start DESC, id LIMIT $limit
