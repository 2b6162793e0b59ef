// Add an entry to the audit log, which the caller holds. No query changes or deletes an entry.
// Parameters: labels, and entry: number, kind, about (an id), by, login, at, note, previous, hash and its kind's facts.
CREATE (entry:$($labels))
SET entry = $entry
WITH entry
MATCH (head:Lock {name: 'log'})
SET head.number = entry.number, head.hash = entry.hash
