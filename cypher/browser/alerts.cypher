// The ten best alerts that need a look, each with up to 25 of its accounts.
// Columns: shown (an alert, or a path from it to an account).
MATCH (alert:Alert)
WHERE alert.status = 'open' OR alert.reopened
WITH alert ORDER BY alert.rank LIMIT 10
UNWIND [alert] + COLLECT { MATCH path = (alert)-[:INVOLVES]->(member) RETURN path ORDER BY member.id LIMIT 25 } AS shown
RETURN shown
