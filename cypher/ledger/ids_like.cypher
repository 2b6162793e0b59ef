// Accounts whose id holds a text, in any case. It reads only the index of ids.
// Parameters: part (in small letters), most. Columns: ids.
MATCH (account:Account)
WHERE account.id IS NOT NULL AND toLower(account.id) CONTAINS $part
WITH account.id AS id LIMIT $most
RETURN collect(id) AS ids
