// A community, and what its members paid each other in its window: the 900 largest transfers. For a community of
// unusual flows, only those.
// Parameters: community (its id). Columns: shown (the community, and then a path for each transfer).
MATCH (community:Community|UnusualCommunity {id: $community})
WHERE EXISTS { (:Window|UnusualWindow {fingerprint: community.fingerprint}) }
CALL (community) {
  RETURN community AS shown
  UNION ALL
  WITH community, community.accounts AS members,
       [i IN range(0, coalesce(size(community.payers), 0) - 1) | [community.payers[i], community.payees[i]]] AS unusual
  UNWIND members AS id
  MATCH (sender:Account {id: id})-[t:TRANSFER]->(receiver)
  USING INDEX sender:Account(id)
  WHERE community.window_start <= t.at < community.window_end AND receiver.id IN members
    AND (unusual = [] OR [id, receiver.id] IN unusual)
  WITH t, max(coalesce(t.value, t.amount)) AS value
  ORDER BY value DESC, t.id LIMIT 900
  MATCH path = ()-[t]->()
  RETURN path AS shown
}
RETURN shown
