// Some properties of those accounts that exist.
// Parameters: ids, names. Columns: accounts (for each, its id and then the values).
UNWIND $ids AS id
MATCH (a:Account {id: id})
RETURN collect([id] + [name IN $names | a[name]]) AS accounts
