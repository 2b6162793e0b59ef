// The verdicts and suppressions on some accounts or alerts, with the entries that answer or lift them, the oldest first.
// Parameters: accounts, alerts (ids). Columns: node, entry (pairs of a property and its value).
MATCH (ruling:Decision|Suppression)
WHERE ruling.about IN $alerts OR ruling.about IN $accounts
   OR any(alias IN ruling.aliases WHERE alias IN $alerts) OR any(id IN ruling.accounts WHERE id IN $accounts)
WITH collect(ruling) AS rulings, collect(ruling.number) AS numbers
WHERE size(rulings) > 0
UNWIND rulings + COLLECT {
  MATCH (later:Entry)
  WHERE later.reviews IN numbers OR any(number IN later.lifts WHERE number IN numbers)
  RETURN later
} AS entry
WITH entry ORDER BY entry.number
RETURN elementId(entry) AS node, [key IN keys(entry) WHERE key <> 'evidence' | [key, entry[key]]] AS entry
