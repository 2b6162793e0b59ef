// The last run before an entry that recorded its files, without the evidence.
// Parameters: number. Columns: node, entry (pairs of a property and its value).
MATCH (entry:Entry)
WHERE entry.number < $number AND entry.kind = 'run' AND entry.files IS NOT NULL
WITH entry ORDER BY entry.number DESC LIMIT 1
RETURN elementId(entry) AS node, [key IN keys(entry) WHERE key <> 'evidence' | [key, entry[key]]] AS entry
