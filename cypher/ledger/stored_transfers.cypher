// Transfers by their keys, as lists.
// Parameters: keys. Columns: key, id, sender, receiver, at (epoch microseconds), amount, currency, type, reference,
// payments. Text that is absent is empty.
UNWIND $keys AS key
MATCH (sender)-[t:TRANSFER]->(receiver)
WHERE id(t) = key
RETURN collect(id(t)) AS key, collect(t.id) AS id, collect(sender.id) AS sender, collect(receiver.id) AS receiver,
       collect(t.at.epochSeconds * 1000000 + t.at.microsecond) AS at, collect(t.amount) AS amount,
       collect(coalesce(t.currency, '')) AS currency, collect(coalesce(t.type, '')) AS type,
       collect(coalesce(t.reference, '')) AS reference, collect(coalesce(t.payments, 1)) AS payments
