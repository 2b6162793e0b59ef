// A page of the audit log, the latest first, without the evidence.
// Parameters: offset, limit. Columns: node, entry (pairs of a property and its value).
MATCH (entry:Entry)
WHERE entry.number > 0
WITH entry ORDER BY entry.number DESC SKIP $offset LIMIT $limit
RETURN elementId(entry) AS node, [key IN keys(entry) WHERE key <> 'evidence' | [key, entry[key]]] AS entry
