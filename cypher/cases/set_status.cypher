// Let alerts follow the audit log. Parameters: alerts (maps of id and standing: the fields of Standing in
// toolkit/cases/statuses.py).
MATCH (head:Lock {name: 'log'})
SET head.edits = coalesce(head.edits, 0) + 1 // by this number, the desk finds what has changed
WITH head.edits AS edit, [given IN $alerts | given.id] AS ids
MATCH (alert:Alert)
WHERE alert.id IN ids
WITH alert, edit, [given IN $alerts WHERE given.id = alert.id][0] AS given
SET alert += given.standing, alert.edit = edit
