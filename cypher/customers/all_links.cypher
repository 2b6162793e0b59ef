// Every stored link. Columns: links (lists of id, kind, value, status and the accounts' ids).
MATCH (link:Link)
RETURN collect([link.id, link.kind, link.value, link.status, [(account)-[:SHARES]->(link) | account.id]]) AS links
