// The whole queue, in rank order. Columns: alert.
MATCH (alert:Alert)
WITH alert ORDER BY alert.rank
RETURN properties(alert) AS alert
