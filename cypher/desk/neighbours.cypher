// Who paid an account most and whom it paid most, and how many there are in all.
// Parameters: id, start and end (exclusive; either may be null), most (each way), each (transfers of one of them).
// Columns: is_out, keys (of the latest transfers), cut (transfers left out of those), counterparties.
MATCH (account:Account {id: $id})-[t:TRANSFER]-(other)
WHERE other <> account AND ($start IS NULL OR t.at >= $start) AND ($end IS NULL OR t.at < $end)
WITH startNode(t) = account AS is_out, other, sum(coalesce(t.value, t.amount)) AS moved, collect(t) AS transfers
ORDER BY moved DESC, other.id
WITH is_out, collect(transfers) AS flows
RETURN is_out,
       COLLECT {
         UNWIND flows[..$most] AS flow
         UNWIND COLLECT { UNWIND flow AS t RETURN id(t) ORDER BY t.at DESC LIMIT $each } AS key
         RETURN key
       } AS keys,
       reduce(cut = 0, flow IN flows[..$most] | cut + size(flow[$each..])) AS cut,
       size(flows) AS counterparties
