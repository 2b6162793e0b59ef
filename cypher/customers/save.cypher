// Store customers with their accounts. Of one who was there before, each difference becomes a Change.
// Parameters: customers (their properties, with `accounts`), particulars (names), at, source. Columns: altered (a count).
UNWIND $customers AS given
MERGE (customer:Customer {id: given.id})
WITH customer, given, CASE WHEN customer.digest IS NULL THEN [] ELSE
  [name IN $particulars WHERE coalesce(customer[name], '') <> coalesce(given[name], '')
    | [name, customer[name], given[name]]] +
  [lists IN [[customer.accounts, given.accounts]] WHERE lists[0] <> lists[1]
    | ['accounts'] + [list IN lists | reduce(text = head(list), id IN tail(list) | text + '; ' + id)]]
  END AS changes
FOREACH (change IN changes |
  CREATE (customer)-[:CHANGED]->(:Change {
    at: $at, source: $source, particular: change[0], before: change[1], after: change[2]
  }))
SET customer = given
WITH customer, changes
CALL (customer) {
  MATCH (customer)-[owns:OWNS]->(account) WHERE NOT account.id IN customer.accounts
  DELETE owns
}
CALL (customer) {
  UNWIND customer.accounts AS id
  MATCH (account:Account {id: id})
  MERGE (customer)-[:OWNS]->(account)
}
RETURN count(CASE WHEN changes <> [] THEN 1 END) AS altered
