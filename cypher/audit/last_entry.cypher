// The last entry of the audit log, if there is one. Columns: number, hash.
MATCH (entry:Entry)
WHERE entry.number > 0
RETURN entry.number AS number, entry.hash AS hash
ORDER BY number DESC LIMIT 1
