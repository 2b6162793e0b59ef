// Remove alerts. They are derived, and a run replaces those that have changed. So whatever must last (a decision, a
// case) names an alert by its id and has no relationship to it. Parameters: ids. Columns: accounts (that were in them).
MATCH (alert:Alert) WHERE alert.id IN $ids
WITH alert, COLLECT { MATCH (alert)-[:INVOLVES]->(account) RETURN account.id } AS accounts
DETACH DELETE alert
WITH accounts
UNWIND accounts AS account
RETURN collect(DISTINCT account) AS accounts
