// The transfers that make a community, the largest first. One of unusual flows lists the pairs that count.
// Parameters: id, limit. Columns: keys.
MATCH (community:Community|UnusualCommunity {id: $id})
WHERE EXISTS { (:Window|UnusualWindow {fingerprint: community.fingerprint}) }
WITH community.accounts AS members, community.window_start AS start, community.window_end AS end,
     [i IN range(0, coalesce(size(community.payers), 0) - 1) | [community.payers[i], community.payees[i]]] AS unusual
UNWIND members AS payer
MATCH (sender:Account {id: payer})-[t:TRANSFER]->(receiver)
USING INDEX sender:Account(id)
WHERE start <= t.at < end AND receiver <> sender AND receiver.id IN members
  AND (unusual = [] OR [payer, receiver.id] IN unusual)
// Grouping leaves the list of members behind, which a sort would count against its memory once for each row.
WITH t, max(coalesce(t.value, t.amount)) AS value
ORDER BY value DESC, t.id LIMIT $limit
RETURN collect(id(t)) AS keys
