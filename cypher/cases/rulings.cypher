// Some verdicts, suppressions and assignments, with the entries that answer or lift them, the oldest first.
// Parameters: about (the alerts and accounts that they are on); or accounts or transfers that their alerts held.
// Columns: as in audit/parts/entry.
MATCH (step:Entry)
WHERE step.kind IN ['decision', 'suppression', 'assignment']
  AND (step.about IN $about OR any(alias IN step.aliases WHERE alias IN $about)
    OR $accounts <> [] AND any(id IN step.accounts WHERE id IN $accounts)
    OR $transfers <> [] AND any(id IN step.transfers WHERE id IN $transfers))
WITH collect(step) AS steps, collect(step.number) AS numbers
WHERE size(steps) > 0
UNWIND steps + COLLECT {
  MATCH (later:Entry)
  WHERE later.reviews IN numbers OR any(number IN later.lifts WHERE number IN numbers)
  RETURN later
} AS entry
WITH entry ORDER BY entry.number
// include audit/parts/entry
