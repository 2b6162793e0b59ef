// Give accounts the results of their latest window, and move their MEMBER_OF to their community there.
// Parameters: window (its id), fingerprint; accounts (nodes), pagerank, hub, authority (an item an account);
// communities (ids, or null for none) and starts (where each one's accounts begin in those lists).
UNWIND range(0, size($communities) - 1) AS group
OPTIONAL MATCH (community:Community {id: $communities[group], fingerprint: $fingerprint})
USING INDEX SEEK community:Community(id)
WITH group, community, community.pattern AS pattern, community.gae_pattern AS gae_pattern, community.gae_error AS error,
     COLLECT { MATCH (community)<-[:MEMBER_OF {alerted: true}]-(member) RETURN member } AS linked
UNWIND range($starts[group], $starts[group + 1] - 1) AS i
MATCH (account) WHERE id(account) = $accounts[i]
// Only an account that was in a community has a MEMBER_OF to look for.
CALL (account) {
  WITH account WHERE account.community IS NOT NULL
  MATCH (account)-[earlier:MEMBER_OF]->() WHERE earlier.alerted IS NULL
  DELETE earlier
}
SET account += {
  window: $window, community: $communities[group], pattern: pattern, gae_pattern: gae_pattern, gae_error: error,
  pagerank: $pagerank[i], hub: $hub[i], authority: $authority[i]
}
WITH account, community, linked WHERE community IS NOT NULL AND NOT account IN linked
CREATE (account)-[:MEMBER_OF]->(community)
