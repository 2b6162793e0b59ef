// Each transfer t that makes `community`. Of all flows, those are the transfers in its window that two members share.
// A community of unusual flows lists the pairs that count.
CALL (community) {
  UNWIND CASE WHEN community:Community THEN community.accounts END AS member
  MATCH (account:Account {id: member})-[t:TRANSFER]-()
  USING INDEX account:Account(id)
  WHERE community.window_start <= t.at < community.window_end
  WITH t, count(*) AS members WHERE members = 2
  RETURN t
  UNION ALL
  WITH community.payers AS payers, community.payees AS payees WHERE payers IS NOT NULL
  UNWIND range(0, size(payers) - 1) AS pair
  MATCH (payer:Account {id: payers[pair]})-[t:TRANSFER]->(payee:Account {id: payees[pair]})
  USING INDEX payer:Account(id) USING INDEX payee:Account(id)
  WHERE community.window_start <= t.at < community.window_end
  RETURN t
}
