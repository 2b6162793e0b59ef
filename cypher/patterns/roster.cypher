// Who is in which of a window's communities. Parameters: prefix (with which their ids begin), fingerprint.
// Columns: id, accounts, pattern ('' for none) and gae_pattern, each with an item for each community.
MATCH (community:Community|UnusualCommunity)
USING INDEX SEEK community:Community(id) USING INDEX SEEK community:UnusualCommunity(id)
WHERE community.id STARTS WITH $prefix AND community.fingerprint = $fingerprint
RETURN collect(community.id) AS id, collect(community.accounts) AS accounts,
       collect(coalesce(community.pattern, '')) AS pattern, collect(community.gae_pattern) AS gae_pattern
