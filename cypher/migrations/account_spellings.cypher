// The accounts whose id or bank may now be read differently.
// Parameters: pattern (of ids). Columns: accounts (for each: id, bank, country, whether an accounts file has it).
MATCH (a:Account)
WHERE a.id =~ $pattern
RETURN collect([a.id, a.bank, a.country, a.imports IS NOT NULL]) AS accounts
