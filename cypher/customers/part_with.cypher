// Customers whom no file names any more lose their accounts. After an unload, those without a history go altogether.
// Parameters: ids, is_unload, at, source.
UNWIND $ids AS id
MATCH (customer:Customer {id: id}) WHERE customer.accounts <> []
WITH customer, $is_unload AND NOT EXISTS { (customer)-[:CHANGED]->() } AS is_forgotten
CALL (customer) { MATCH (customer)-[owns:OWNS]->() DELETE owns }
FOREACH (_ IN CASE WHEN is_forgotten THEN [] ELSE [1] END |
  CREATE (customer)-[:CHANGED]->(:Change {
    at: $at, source: $source, particular: 'accounts',
    before: reduce(text = head(customer.accounts), id IN tail(customer.accounts) | text + '; ' + id)
  })
  SET customer.accounts = [], customer.digest = 0)
WITH customer WHERE is_forgotten
DELETE customer
