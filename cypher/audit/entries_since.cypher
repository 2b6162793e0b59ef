// The later entries on some ids, the oldest first, without their evidence.
// Parameters: number, about. Columns: entry (pairs of a property and its value).
MATCH (entry:Entry)
WHERE entry.number > $number AND (entry.about IN $about OR any(alias IN entry.aliases WHERE alias IN $about))
WITH entry ORDER BY entry.number
RETURN [key IN keys(entry) WHERE key <> 'evidence' | [key, entry[key]]] AS entry
