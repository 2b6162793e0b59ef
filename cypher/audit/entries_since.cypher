// The later entries on some ids, the oldest first, without their evidence.
// Parameters: number, about. Columns: as in audit/parts/entry.
MATCH (entry:Entry)
WHERE entry.number > $number AND (entry.about IN $about OR any(alias IN entry.aliases WHERE alias IN $about))
WITH entry ORDER BY entry.number
// include audit/parts/entry
