// A community's members, and whom each paid in its window.
// Parameters: id.
// Columns: account, payees (members or not); no row for an unknown id.
MATCH (community:Community {id: $id})
UNWIND community.accounts AS id
OPTIONAL MATCH (:Account {id: id})-[transfer:TRANSFER]->(payee:Account)
WHERE community.window_start <= transfer.at < community.window_end
RETURN id AS account, collect(DISTINCT payee.id) AS payees
