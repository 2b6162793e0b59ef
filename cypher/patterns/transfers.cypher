// The transfers that make a community, the largest first, as lists. One of unusual flows lists the pairs that count.
// Parameters: id, limit. Columns: keys, payers, payees, amounts, currencies, values (in the base currency).
MATCH (community:Community|UnusualCommunity {id: $id})
WHERE EXISTS { (:Window|UnusualWindow {fingerprint: community.fingerprint}) }
WITH community.accounts AS members, community.window_start AS start, community.window_end AS end,
     [i IN range(0, coalesce(size(community.payers), 0) - 1) | [community.payers[i], community.payees[i]]] AS unusual
UNWIND members AS payer
MATCH (sender:Account {id: payer})-[t:TRANSFER]->(receiver)
USING INDEX sender:Account(id)
WHERE start <= t.at < end AND receiver <> sender AND receiver.id IN members
  AND (unusual = [] OR [payer, receiver.id] IN unusual)
WITH t, payer, receiver, coalesce(t.value, t.amount) AS value ORDER BY value DESC, t.id LIMIT $limit
RETURN collect(id(t)) AS keys, collect(payer) AS payers, collect(receiver.id) AS payees, collect(t.amount) AS amounts,
       collect(coalesce(t.currency, '')) AS currencies, collect(value) AS values
