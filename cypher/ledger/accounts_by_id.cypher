// What the ledger and the accounts files say of some accounts, without what analysis derived.
// Parameters: ids. Columns: account (pairs of a property and its value).
WITH ['id', 'name', 'owner', 'bank', 'country', 'residence', 'pseudo'] +
     COLLECT { MATCH (import:Import) UNWIND import.properties AS name RETURN name } AS given
UNWIND $ids AS id
MATCH (account:Account {id: id})
RETURN [key IN keys(account) WHERE key IN given | [key, account[key]]] AS account
