// The transfers of a stretch of time that have one of these senders or receivers, as lists.
// Parameters: start, end, senders, receivers. Columns: id, sender, receiver, at (epoch microseconds), amount, currency,
// type, reference, payments, sightings (none where only a ledger has shown it), imports. Text that is absent is empty.
MATCH (sender)-[t:TRANSFER]->(receiver)
USING INDEX SEEK t:TRANSFER(at)
WHERE t.at >= $start AND t.at < $end AND (sender.id IN $senders OR receiver.id IN $receivers)
RETURN collect(t.id) AS id, collect(sender.id) AS sender, collect(receiver.id) AS receiver,
       collect(t.at.epochSeconds * 1000000 + t.at.microsecond) AS at, collect(t.amount) AS amount,
       collect(coalesce(t.currency, '')) AS currency, collect(coalesce(t.type, '')) AS type,
       collect(coalesce(t.reference, '')) AS reference, collect(coalesce(t.payments, 1)) AS payments,
       collect(coalesce(t.sightings, [])) AS sightings, collect(coalesce(t.imports, [])) AS imports
