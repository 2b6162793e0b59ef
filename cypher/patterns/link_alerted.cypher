// Link alerted accounts to their communities in their alerts' windows. `alerted` tells these links from the one to an
// account's latest community. Parameters: communities (maps of id, fingerprint and accounts).
UNWIND $communities AS given
MATCH (community:Community|UnusualCommunity {id: given.id, fingerprint: given.fingerprint})
USING INDEX SEEK community:Community(id) USING INDEX SEEK community:UnusualCommunity(id)
UNWIND given.accounts AS id
MATCH (account:Account {id: id})
WHERE coalesce(account.community, '') <> given.id
CREATE (account)-[:MEMBER_OF {alerted: true}]->(community)
