// Let alerts follow the audit log.
// Parameters: standings (by an alert's id, the fields of Standing in toolkit/cases/statuses.py).
MATCH (head:Lock {name: 'log'})
SET head.edits = coalesce(head.edits, 0) + 1 // by this number, the desk finds what has changed
WITH head.edits AS edit
MATCH (alert:Alert)
WHERE alert.id IN keys($standings)
SET alert += $standings[alert.id], alert.edit = edit
