// The customer who has the first of some ids.
// Parameters: ids. Columns: customer (properties), accounts, history (lists of at, particular, before, after, source).
UNWIND $ids AS id
MATCH (customer:Customer {id: id})
RETURN properties(customer) AS customer, customer.accounts AS accounts,
       COLLECT {
         MATCH (customer)-[:CHANGED]->(change)
         RETURN [change.at, change.particular, change.before, change.after, change.source]
         ORDER BY change.at, change.particular
       } AS history
LIMIT 1
