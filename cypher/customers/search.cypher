// The accounts of customers who have all the parts of a text in one particular.
// Parameters: wanted (pairs of a particular and the parts), most. Columns: account, matched (the particular).
MATCH (customer:Customer)
WITH customer,
     head([pair IN $wanted WHERE all(part IN pair[1] WHERE customer[pair[0] + '_text'] CONTAINS part)]) AS pair
WHERE pair IS NOT NULL
MATCH (customer)-[:OWNS]->(account)
RETURN account.id AS account, pair[0] AS matched
ORDER BY customer.id, account LIMIT $most
