// Put some transfers between other accounts, or delete those that are given none.
// Parameters: transfers (each with id, second, and maybe sender and receiver).
UNWIND $transfers AS wanted
MATCH ()-[t:TRANSFER]->()
USING INDEX SEEK t:TRANSFER(at)
WHERE t.at >= datetime({epochSeconds: wanted.second}) AND t.at < datetime({epochSeconds: wanted.second + 1})
  AND t.id = wanted.id
CALL (t, wanted) {
  MATCH (sender:Account {id: wanted.sender})
  MATCH (receiver:Account {id: wanted.receiver})
  CREATE (sender)-[moved:TRANSFER]->(receiver)
  SET moved = properties(t)
}
DELETE t
