// Give accounts the properties that they had before an accounts file; null removes one.
// Parameters: ids, facts (a map each), number (of the import).
UNWIND range(0, size($ids) - 1) AS i
MATCH (a:Account {id: $ids[i]})
SET a += $facts[i], a.imports = nullIf([number IN a.imports WHERE number <> $number], [])
