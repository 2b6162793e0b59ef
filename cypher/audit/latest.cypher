// A page of the audit log, the latest first, without the evidence.
// Parameters: offset, limit. Columns: as in audit/parts/entry.
MATCH (entry:Entry)
WHERE entry.number > 0
WITH entry ORDER BY entry.number DESC SKIP $offset LIMIT $limit
// include audit/parts/entry
