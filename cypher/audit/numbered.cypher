// Some entries of the audit log, without their evidence.
// Parameters: numbers. Columns: as in audit/parts/entry.
MATCH (entry:Entry)
WHERE entry.number IN $numbers
// include audit/parts/entry
