// The ten communities with the highest value of one indicator, each with up to 25 members. Among equals, those that
// moved most come first.
// Parameters: indicator (a pattern's name, or gae_error). Columns: shown (a community, or a path to it from a member).
WITH COLLECT { MATCH (window:Window) RETURN window.fingerprint } AS current
MATCH (community:Community)
WHERE community[$indicator] > 0 AND community.fingerprint IN current
WITH community ORDER BY community[$indicator] DESC, community.amount DESC, community.id LIMIT 10
UNWIND [community] +
       COLLECT { MATCH path = (member)-[:MEMBER_OF]->(community) RETURN path ORDER BY member.id LIMIT 25 } AS shown
RETURN shown
