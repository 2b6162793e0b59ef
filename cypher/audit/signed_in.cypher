// Who has written to the log under a sign-in of their own on the server. Columns: name.
MATCH (entry:Entry)
WHERE entry.by = entry.login
RETURN DISTINCT entry.by AS name ORDER BY name
