// The names of the account properties that the accounts files gave.
// Columns: names.
MATCH (import:Import)
UNWIND import.properties AS name
RETURN collect(DISTINCT name) AS names
