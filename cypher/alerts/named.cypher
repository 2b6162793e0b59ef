// The alerts of the present queue that have these ids or aliases. Parameters: ids. Columns: alert.
MATCH (alert:Alert)
WHERE alert.id IN $ids OR any(alias IN alert.aliases WHERE alias IN $ids)
RETURN properties(alert) AS alert
ORDER BY alert.rank
