// Let alerts follow the audit log. Parameters: alerts (maps of id and standing: the fields of Standing in
// toolkit/cases/statuses.py).
WITH [given IN $alerts | given.id] AS ids
MATCH (alert:Alert)
WHERE alert.id IN ids
WITH alert, [given IN $alerts WHERE given.id = alert.id][0] AS given
SET alert += given.standing
