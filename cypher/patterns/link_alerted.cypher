// Link alerted accounts to their communities in their alerts' windows. An `alerted` link stays when the account's latest
// community changes.
// Parameters: fingerprint (of one window); communities (ids) and accounts (a list of nodes for each).
UNWIND range(0, size($communities) - 1) AS i
WITH $communities[i] AS id, $accounts[i] AS accounts
MATCH (community:Community|UnusualCommunity {id: id, fingerprint: $fingerprint})
USING INDEX SEEK community:Community(id) USING INDEX SEEK community:UnusualCommunity(id)
CALL (community, accounts) {
  MATCH (account)-[membership:MEMBER_OF]->(community) WHERE id(account) IN accounts
  SET membership.alerted = true
  RETURN collect(id(account)) AS linked
}
UNWIND [node IN accounts WHERE NOT node IN linked] AS node
MATCH (account) WHERE id(account) = node
CREATE (account)-[:MEMBER_OF {alerted: true}]->(community)
