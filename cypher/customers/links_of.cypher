// The links of some accounts. Parameters: accounts. Columns: ids.
UNWIND $accounts AS id
MATCH (:Account {id: id})-[:SHARES]->(link)
RETURN collect(DISTINCT link.id) AS ids
