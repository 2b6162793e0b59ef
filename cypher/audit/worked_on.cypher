// The entries that a month's figures rest on: all on the alerts that were ruled on in it, and on the cases that were
// unfinished at some time since it began.
// Parameters: start, end. Columns: numbers (ascending), hash (of the log's last entry before the end).
WITH COLLECT {
  MATCH (entry:Entry)
  WHERE entry.at >= $start AND (entry:CaseEvent OR entry.at < $end AND entry.kind IN ['decision', 'suppression', 'review'])
  UNWIND [entry.about] + coalesce(entry.aliases, []) AS id
  RETURN id
  UNION
  MATCH (summary:Case) WHERE summary.status IN ['open', 'approved']
  RETURN summary.id AS id
} AS ids
RETURN COLLECT {
  MATCH (entry:Entry)
  WHERE entry.kind IN ['decision', 'suppression', 'lift', 'review', 'case'] AND entry.about IN ids
  RETURN entry.number ORDER BY entry.number
} AS numbers, head(COLLECT {
  MATCH (entry:Entry) WHERE entry.number > 0 AND entry.at < $end
  RETURN entry.hash ORDER BY entry.number DESC LIMIT 1
}) AS hash
