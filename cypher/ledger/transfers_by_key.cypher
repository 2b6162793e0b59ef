// Transfers by their keys, in the order given, as lists. A key that holds no transfer is left out.
// Parameters: keys. Columns: the fields of a Transfer, with timestamp in epoch microseconds, and absent text empty.
UNWIND $keys AS key
MATCH (sender)-[t:TRANSFER]->(receiver)
WHERE id(t) = key
WITH key, sender, receiver, t, t.at AS at, t.amount AS amount
RETURN collect(t.id) AS id, collect(at.epochSeconds * 1000000 + at.microsecond) AS timestamp,
       collect(sender.id) AS sender, collect(receiver.id) AS receiver, collect(amount) AS amount,
       collect(coalesce(t.currency, '')) AS currency, collect(coalesce(t.value, amount)) AS value,
       collect(coalesce(t.type, '')) AS type, collect(coalesce(t.reference, '')) AS reference,
       collect(coalesce(t.payments, 1)) AS payments, collect(key) AS key, collect(coalesce(t.risk, 0.0)) AS risk,
       collect(coalesce(t.flagged, false)) AS flagged, collect(coalesce(t.ultimate_sender, '')) AS ultimate_sender,
       collect(coalesce(t.ultimate_receiver, '')) AS ultimate_receiver, collect(coalesce(t.unnumbered, '')) AS unnumbered
