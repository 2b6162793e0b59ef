// Some entries of the audit log, without their evidence.
// Parameters: numbers. Columns: node, entry (pairs of a property and its value).
MATCH (entry:Entry)
WHERE entry.number IN $numbers
RETURN elementId(entry) AS node, [key IN keys(entry) WHERE key <> 'evidence' | [key, entry[key]]] AS entry
