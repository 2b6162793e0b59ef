// Up to 100 of the shortest chains of at most 6 transfers from either account to the other, never through cash.
// Money can have passed only along a chain that is in time order; `moneytrail trace` says how much did.
// Parameters: account and other (ids). Columns: shown (a path), in_time_order.
MATCH (one:Account {id: $account}), (two:Account {id: $other})
UNWIND [[one, two], [two, one]] AS ends
WITH ends[0] AS source, ends[1] AS target WHERE source <> target
CALL (source, target) {
  MATCH path = allShortestPaths((source)-[:TRANSFER*..6]->(target))
  WHERE all(stop IN nodes(path) WHERE stop.pseudo IS NULL OR stop = source OR stop = target)
  RETURN path, relationships(path) AS hops LIMIT 5000
}
RETURN path AS shown, all(i IN range(1, size(hops) - 1) WHERE hops[i - 1].at <= hops[i].at) AS in_time_order
ORDER BY in_time_order DESC LIMIT 100
