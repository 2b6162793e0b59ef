// A community, and what its members paid each other in its window: the 900 largest transfers.
// Parameters: community (its id). Columns: shown (the community, and then a path for each transfer).
MATCH (community:Community {id: $community})
CALL (community) {
  RETURN community AS shown
  UNION ALL
  WITH community, community.accounts AS members
  UNWIND members AS id
  MATCH path = (sender:Account {id: id})-[t:TRANSFER]->(receiver)
  USING INDEX sender:Account(id)
  WHERE community.window_start <= t.at < community.window_end AND receiver.id IN members
  RETURN path AS shown ORDER BY coalesce(t.value, t.amount) DESC LIMIT 900
}
RETURN shown
