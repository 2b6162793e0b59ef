// Store links. Parameters: links (maps of id, kind, value, status and accounts).
UNWIND $links AS given
CREATE (link:Link {id: given.id, kind: given.kind, value: given.value, status: given.status})
WITH link, given
UNWIND given.accounts AS id
MATCH (account:Account {id: id})
CREATE (account)-[:SHARES]->(link)
WITH link, count(DISTINCT coalesce(account.owner, account)) AS holders
SET link.holders = holders
