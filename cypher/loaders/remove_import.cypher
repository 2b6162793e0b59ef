// Forget an import. A ledger without transfers has no base currency.
// Parameters: number.
MATCH (i:Import {id: $number})
DETACH DELETE i
WITH count(*) AS removed
MATCH (workspace:Workspace)
WHERE COUNT { ()-[:TRANSFER]->() } = 0
REMOVE workspace.base_currency
