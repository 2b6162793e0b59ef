// What an account received from others and sent to them. Amounts are listed, so that they can be summed exactly.
// Parameters: id. Columns: sent (true or false), currency, amounts.
MATCH (a:Account {id: $id})-[t:TRANSFER]-(other)
WHERE other <> a
RETURN startNode(t) = a AS sent, coalesce(t.currency, '') AS currency, collect(t.amount) AS amounts
