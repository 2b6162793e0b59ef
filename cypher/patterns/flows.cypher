// What some accounts sent each other in a stretch of time, as lists with an item for each transfer.
// Parameters: accounts (ids), start, end. Columns: senders, receivers, amounts, currencies, values (in the base currency).
UNWIND $accounts AS id
MATCH (sender:Account {id: id})-[t:TRANSFER]->(receiver)
USING INDEX sender:Account(id)
WHERE $start <= t.at < $end AND receiver <> sender AND receiver.id IN $accounts
RETURN collect(id) AS senders, collect(receiver.id) AS receivers, collect(t.amount) AS amounts,
       collect(coalesce(t.currency, '')) AS currencies, collect(coalesce(t.value, t.amount)) AS values
