// The alerts that are not plainly open, or that an entry of the log may reach.
// Parameters: ids (of alerts), accounts. Columns: alert.
MATCH (alert:Alert)
WHERE alert.status <> 'open' OR alert.reopened
   OR coalesce(alert.proposal, alert.assignee, alert.due, alert.waiting) IS NOT NULL
   OR any(id IN [alert.id] + alert.aliases WHERE id IN $ids)
   OR any(account IN alert.accounts WHERE account IN $accounts)
RETURN properties(alert) AS alert
