// The latest batches of who looked at whom. Parameters: texts (any of which a batch must hold; empty for all), most.
// Columns: evidence (JSON).
MATCH (entry:Entry {kind: 'looks'})
WHERE size($texts) = 0 OR any(text IN $texts WHERE entry.evidence CONTAINS text)
WITH entry ORDER BY entry.number DESC LIMIT $most
RETURN entry.evidence AS evidence
