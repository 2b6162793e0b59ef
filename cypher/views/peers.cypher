// What up to 50 customers of one occupation or trade received from others. Parameters: occupation, zone.
// Columns: months (a row for each of them: pairs of a month, such as 2024-03, and a sum in the base currency).
MATCH (peer:Customer {occupation: $occupation})
WITH peer ORDER BY peer.id LIMIT 50
CALL (peer) {
  WITH COLLECT { MATCH (peer)-[:OWNS]->(account) RETURN account } AS own
  UNWIND own AS account
  MATCH (account)<-[t:TRANSFER]-(payer) WHERE NOT payer IN own
  WITH date.truncate('month', datetime({datetime: t.at, timezone: $zone})) AS month, sum(coalesce(t.value, t.amount)) AS sum
  RETURN collect([left(toString(month), 7), sum]) AS months
}
RETURN months
