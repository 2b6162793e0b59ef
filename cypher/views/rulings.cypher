// The verdicts, and the suppressions in force, on some accounts or alerts, the oldest first.
// Parameters: accounts, alerts (ids). Columns: node, entry (pairs of a property and its value).
MATCH (entry:Decision|Suppression)
WHERE (entry.about IN $alerts OR entry.about IN $accounts
       OR any(alias IN entry.aliases WHERE alias IN $alerts) OR any(id IN entry.accounts WHERE id IN $accounts))
  AND (entry:Decision OR entry.until > datetime.realtime('Z')
       AND NOT EXISTS { (lift:Entry {kind: 'lift'}) WHERE entry.number IN lift.lifts })
WITH entry ORDER BY entry.number
RETURN elementId(entry) AS node, [key IN keys(entry) WHERE key <> 'evidence' | [key, entry[key]]] AS entry
