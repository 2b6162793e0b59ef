// Some properties of every account that is in an accounts file or has a customer or a residence, as lists.
// Parameters: names; part and parts (which share of the accounts).
// Columns: ids, in_file, values (for each account, a value for each name).
MATCH (a:Account)
WHERE id(a) % $parts = $part
  AND a.pseudo IS NULL AND (a.imports IS NOT NULL OR a.owner IS NOT NULL OR a.residence IS NOT NULL)
RETURN collect(a.id) AS ids, collect(a.imports IS NOT NULL) AS in_file, collect([name IN $names | a[name]]) AS values
