// Give the alerts that stay their new places and standings.
// Parameters: alerts (by id: rank, change, added, and the fields of Standing in toolkit/cases/statuses.py).
MATCH (alert:Alert)
WITH alert, $alerts[alert.id] AS given
WHERE given IS NOT NULL
SET alert += given
