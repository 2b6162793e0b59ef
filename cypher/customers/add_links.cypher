// Store links. Parameters: links (maps of id, kind, value, status and accounts), digests (one for each).
UNWIND range(0, size($links) - 1) AS place
WITH $links[place] AS given, $digests[place] AS digest
CREATE (link:Link {id: given.id, kind: given.kind, value: given.value, status: given.status, digest: digest})
WITH link, given
UNWIND given.accounts AS id
MATCH (account:Account {id: id})
CREATE (account)-[:SHARES]->(link)
WITH link, count(DISTINCT coalesce(account.owner, account)) AS holders
SET link.holders = holders
