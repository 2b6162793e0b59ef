// The standings that people's steps have changed, from the edit numbered $since on.
// Parameters: since. Columns: edits (the latest number), rows (lists of id and STANDING in toolkit/alerts/index.py).
OPTIONAL MATCH (head:Lock {name: 'log'})
WITH coalesce(head.edits, 0) AS edits
RETURN edits, COLLECT {
  MATCH (alert:Alert) WHERE alert.edit >= $since
  RETURN [alert.id, alert.status, coalesce(alert.reopened, false), toLower(coalesce(alert.assignee, '')), alert.due,
          alert.waiting IS NOT NULL, alert.proposal IS NOT NULL]
  ORDER BY alert.id
} AS rows
