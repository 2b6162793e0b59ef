// Who paid whom among the community's members, in its window. A community of unusual flows lists the pairs that count.
MATCH (community:Community|UnusualCommunity {id: $community})
WHERE EXISTS { (:Window|UnusualWindow {fingerprint: community.fingerprint}) }
CALL (community) {
  WITH community.accounts AS members,
       [i IN range(0, coalesce(size(community.payers), 0) - 1) | [community.payers[i], community.payees[i]]] AS unusual
  UNWIND members AS payer
  MATCH (sender:Account {id: payer})-[t:TRANSFER]->(receiver)
  USING INDEX sender:Account(id)
  WHERE community.window_start <= t.at < community.window_end AND receiver <> sender AND receiver.id IN members
    AND (unusual = [] OR [payer, receiver.id] IN unusual)
  RETURN DISTINCT payer, receiver.id AS payee
}
