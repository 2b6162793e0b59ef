// Link alerted accounts to their communities in their alerts' windows. `alerted` tells these links from the one to an
// account's latest community.
// Parameters: fingerprint (of one window); communities (ids) and accounts (a list of nodes for each).
UNWIND range(0, size($communities) - 1) AS i
WITH $communities[i] AS id, $accounts[i] AS accounts
MATCH (community:Community|UnusualCommunity {id: id, fingerprint: $fingerprint})
USING INDEX SEEK community:Community(id) USING INDEX SEEK community:UnusualCommunity(id)
UNWIND accounts AS node
MATCH (account) WHERE id(account) = node AND coalesce(account.community, '') <> id
CREATE (account)-[:MEMBER_OF {alerted: true}]->(community)
