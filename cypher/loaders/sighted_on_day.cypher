// The transfers of one day that have one of these senders, and with `every` all that a statement or message has shown.
// Parameters: day (since the epoch), senders, every. Columns, as lists: sender, receiver, amount, currency, id,
// at (epoch microseconds), keys (each transfer's sightings; none where only a ledger has shown it).
MATCH (sender)-[t:TRANSFER]->(receiver)
USING INDEX SEEK t:TRANSFER(at)
WHERE t.at >= datetime({epochSeconds: $day * 86400}) AND t.at < datetime({epochSeconds: ($day + 1) * 86400})
  AND ($every AND t.sightings IS NOT NULL OR sender.id IN $senders)
RETURN collect(sender.id) AS sender, collect(receiver.id) AS receiver, collect(t.amount) AS amount,
       collect(coalesce(t.currency, '')) AS currency, collect(t.id) AS id,
       collect(t.at.epochSeconds * 1000000 + t.at.microsecond) AS at, collect(coalesce(t.sightings, [])) AS keys
