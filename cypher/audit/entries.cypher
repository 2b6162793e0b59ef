// Entries of the audit log, the oldest first, without their evidence.
// Parameters: kinds and about (lists, or null for any). Columns: as in audit/parts/entry.
MATCH (entry:Entry)
WHERE ($kinds IS NULL OR entry.kind IN $kinds)
  AND ($about IS NULL OR entry.about IN $about OR any(alias IN entry.aliases WHERE alias IN $about))
WITH entry ORDER BY entry.number
// include audit/parts/entry
