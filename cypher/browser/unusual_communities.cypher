// The first ten communities of unusual flows, each with up to 50 of those transfers.
// Columns: shown (a community, or a path for a transfer).
MATCH (community:UnusualCommunity)
WHERE community.priority >= 0 AND EXISTS { (:UnusualWindow {fingerprint: community.fingerprint}) }
WITH community ORDER BY community.priority DESC, community.id LIMIT 10
UNWIND [community] + COLLECT {
  UNWIND range(0, size(community.payers) - 1) AS i
  MATCH path = (:Account {id: community.payers[i]})-[t:TRANSFER]->(:Account {id: community.payees[i]})
  WHERE community.window_start <= t.at < community.window_end
  RETURN path ORDER BY coalesce(t.value, t.amount) DESC, t.id LIMIT 50
} AS shown
RETURN shown
