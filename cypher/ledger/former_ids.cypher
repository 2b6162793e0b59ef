// The accounts that once had other ids.
// Parameters: ids (the former ids that are wanted; null for all). Columns: pairs (a former id and its account's id).
MATCH (a:Account)
WHERE a.former_ids IS NOT NULL
UNWIND a.former_ids AS former
WITH a, former
WHERE $ids IS NULL OR former IN $ids
RETURN collect([former, a.id]) AS pairs
