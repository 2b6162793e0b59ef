// Every account.
// Columns: nodes, ids, and described ([node, pseudo, bank, country, owner, name] for accounts that have any of them).
MATCH (a:Account)
// include ledger/parts/account_lists
