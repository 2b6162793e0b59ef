// The accounts that an accounts file described.
// Parameters: number. Columns: ids.
MATCH (a:Account)
WHERE $number IN a.imports
RETURN collect(a.id) AS ids
