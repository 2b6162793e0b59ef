// The cases that hold any of some accounts or alerts, the oldest first.
// Parameters: accounts, alerts (ids). Columns: summary.
MATCH (summary:Case)
WHERE any(id IN summary.alerts WHERE id IN $alerts) OR any(id IN summary.accounts WHERE id IN $accounts)
WITH summary ORDER BY summary.opened
RETURN properties(summary) AS summary
