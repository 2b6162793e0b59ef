// How busy some accounts are, and what they are part of. Parameters: ids. Columns: id, transfers, alerts, cases.
WITH COLLECT { MATCH (summary:Case) RETURN summary {.id, .accounts} ORDER BY summary.opened } AS cases
UNWIND $ids AS id
MATCH (account:Account {id: id})
RETURN id, COUNT { (account)-[:TRANSFER]-() } AS transfers,
       COLLECT { MATCH (alert:Alert)-[:INVOLVES]->(account) RETURN alert.id ORDER BY alert.rank } AS alerts,
       [summary IN cases WHERE id IN summary.accounts | summary.id] AS cases
