// The ten communities with the highest value of one indicator, each with up to 25 members. Among equals, those that
// moved most come first.
// Parameters: indicator (a pattern's name, or gae_error). Columns: shown (a community, or a path to it from a member).
MATCH (community:Community)
WHERE community[$indicator] > 0
WITH community ORDER BY community[$indicator] DESC, community.amount DESC LIMIT 10
UNWIND [community] + COLLECT { MATCH path = ()-[:MEMBER_OF]->(community) RETURN path LIMIT 25 } AS shown
RETURN shown
