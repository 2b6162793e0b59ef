// What the queue is filtered and sorted by, in rank order.
// Columns: edits (how often standings have been changed), rows (lists, as COLUMNS in toolkit/alerts/index.py).
OPTIONAL MATCH (head:Lock {name: 'log'})
WITH coalesce(head.edits, 0) AS edits
RETURN edits, COLLECT {
  MATCH (alert:Alert)
  RETURN [alert.id, alert.score, alert.amount, alert.typology, size(coalesce(alert.listings, [])) > 0,
          coalesce(alert.change, ''),
          alert.end.epochSeconds * 1000000 + alert.end.microsecond, alert.first_raised.epochMillis,
          alert.status, coalesce(alert.reopened, false), toLower(coalesce(alert.assignee, '')), alert.due,
          alert.waiting IS NOT NULL, alert.proposal IS NOT NULL]
  ORDER BY alert.rank
} AS rows
