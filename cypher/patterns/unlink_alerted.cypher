// Take off some accounts what link_alerted.cypher gave them. Parameters: accounts (nodes).
UNWIND $accounts AS node
MATCH (account)-[membership:MEMBER_OF {alerted: true}]->()
WHERE id(account) = node
DELETE membership
