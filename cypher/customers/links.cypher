// Links: suggestions first, crowded ones last, and otherwise those with the most holders. A null filter lets all through.
// Parameters: ids, kind, status, limit. Columns: id, kind, value, status, holders, names, accounts.
CALL () {
  UNWIND $ids AS id MATCH (link:Link {id: id}) RETURN link
  UNION ALL
  WITH 1 AS all WHERE $ids IS NULL MATCH (link:Link) RETURN link
}
WITH link WHERE ($kind IS NULL OR link.kind = $kind) AND ($status IS NULL OR link.status = $status)
WITH link ORDER BY link.status <> 'suggested', link.status = 'crowded', link.holders DESC, link.id LIMIT $limit
RETURN link.id AS id, link.kind AS kind, link.value AS value, link.status AS status, link.holders AS holders,
       COLLECT {
         MATCH (account)-[:SHARES]->(link)
         OPTIONAL MATCH (customer)-[:OWNS]->(account)
         WITH DISTINCT coalesce(customer.name, account.name) AS name, coalesce(customer.id, account.id) AS id
         RETURN coalesce(name + ' (' + id + ')', id) ORDER BY name, id
       } AS names,
       COLLECT { MATCH (account)-[:SHARES]->(link) RETURN account.id ORDER BY account.id } AS accounts
