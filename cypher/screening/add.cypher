// Store listed people and firms.
// Parameters: entries (a map of properties each).
UNWIND $entries AS entry
MERGE (e:Listed {digest: entry.digest})
SET e = entry
