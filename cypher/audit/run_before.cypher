// The last run before an entry that recorded its files, without the evidence.
// Parameters: number. Columns: as in audit/parts/entry.
MATCH (entry:Entry)
WHERE entry.number < $number AND entry.kind = 'run' AND entry.files IS NOT NULL
WITH entry ORDER BY entry.number DESC LIMIT 1
// include audit/parts/entry
