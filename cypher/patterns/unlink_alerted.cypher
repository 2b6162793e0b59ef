// Take off some accounts what link_alerted.cypher gave them. Each keeps the link to its latest community.
// Parameters: accounts (nodes).
UNWIND $accounts AS node
MATCH (account)-[membership:MEMBER_OF {alerted: true}]->(community)
WHERE id(account) = node
REMOVE membership.alerted
WITH account, membership, community WHERE community.id <> coalesce(account.community, '')
DELETE membership
