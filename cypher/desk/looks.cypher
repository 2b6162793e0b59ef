// Batches of who looked at whom, the latest first.
// Parameters: texts (any of which a batch must hold; empty for all), before (an entry's number), most.
// Columns: number, evidence (JSON).
MATCH (entry:Entry {kind: 'looks'})
WHERE entry.number < $before AND (size($texts) = 0 OR any(text IN $texts WHERE entry.evidence CONTAINS text))
WITH entry ORDER BY entry.number DESC LIMIT $most
RETURN entry.number AS number, entry.evidence AS evidence
