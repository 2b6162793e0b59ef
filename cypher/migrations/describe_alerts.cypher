// In format 1 only a shift had a subject, and an alert's most central account came first.
MATCH (alert:Alert)
WHERE alert.detector IS NULL
OPTIONAL MATCH (central:Account {id: alert.accounts[0]})
SET alert.detector = CASE WHEN alert.subject IS NULL THEN 'flows' ELSE 'shifts' END,
    alert.who = coalesce(alert.subject, central.name, alert.accounts[0])
