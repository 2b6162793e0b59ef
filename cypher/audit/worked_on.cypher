// What a month's figures need the entries of: the alerts that were ruled on in it, and the cases that were unfinished
// at some time since it began. Parameters: start, end. Columns: ids, hash (of the last entry before the end).
RETURN COLLECT {
  MATCH (entry:Entry)
  WHERE entry.at >= $start AND (entry:CaseEvent OR entry.at < $end AND entry.kind IN ['decision', 'suppression', 'review'])
  UNWIND [entry.about] + coalesce(entry.aliases, []) AS id
  RETURN id
  UNION
  MATCH (summary:Case) WHERE summary.status IN ['open', 'approved']
  RETURN summary.id AS id
} AS ids, head(COLLECT {
  MATCH (entry:Entry) WHERE entry.number > 0 AND entry.at < $end
  RETURN entry.hash ORDER BY entry.number DESC LIMIT 1
}) AS hash
