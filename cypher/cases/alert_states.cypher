// The alerts that are not plainly open, or that a verdict or a suppression may reach.
// Parameters: ids (of alerts), accounts. Columns: alert.
MATCH (alert:Alert)
WHERE alert.status <> 'open' OR alert.reopened OR any(id IN [alert.id] + alert.aliases WHERE id IN $ids)
   OR any(account IN alert.accounts WHERE account IN $accounts)
RETURN properties(alert) AS alert
