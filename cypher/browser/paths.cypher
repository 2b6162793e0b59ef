// Up to 25 routes that money can have taken from either account to the other: at most 6 transfers, in time order, and
// never through cash or an account that sent over 5,000 transfers. A route carries at most its smallest transfer, and
// those that can carry most come first. Each step follows the 200 best routes, along 50 transfers each;
// `moneytrail trace` says how much did pass.
// Parameters: account and other (ids); start and end (exclusive), or null.
// Columns: shown (a path), at_most, in_time_order.
MATCH (one:Account {id: $account}), (two:Account {id: $other})
UNWIND [[one, two], [two, one]] AS ends
WITH ends[0] AS source, ends[1] AS target WHERE source <> target
UNWIND reduce(routes = [{stops: [source], hops: []}], step IN range(1, 6) |
  [route IN routes WHERE last(route.stops) = target] + COLLECT {
    UNWIND routes AS route
    WITH route, last(route.stops) AS here, coalesce(last(route.hops).at, $start) AS since WHERE here <> target
    CALL (route, here, since, target) {
      MATCH (here)-[t:TRANSFER]->(next)
      WHERE coalesce(t.at >= since, true) AND coalesce(t.at < $end, true) AND NOT next IN route.stops
        AND (next = target OR next.pseudo IS NULL AND COUNT { (next)-[:TRANSFER]->() } <= 5000)
      RETURN t, next, coalesce(t.value, t.amount) AS value ORDER BY next = target DESC, value DESC, t.id LIMIT 50
    }
    // A transfer adds nothing if the same pair has an earlier one that is as large.
    WITH * WHERE NOT EXISTS {
      (here)-[earlier:TRANSFER]->(next)
      WHERE coalesce(earlier.at >= since, true) AND earlier.at < t.at AND coalesce(earlier.value, earlier.amount) >= value
    }
    WITH route, t, next, CASE WHEN route.at_most < value THEN route.at_most ELSE value END AS at_most
    ORDER BY next = target DESC, at_most DESC, t.id LIMIT 200
    RETURN {stops: route.stops + next, hops: route.hops + t, at_most: at_most}
  }
) AS route
WITH source, target, route.hops AS hops, route.at_most AS at_most WHERE last(route.stops) = target
WITH * ORDER BY at_most DESC, [hop IN hops | hop.id] LIMIT 25
MATCH shown = (source)-[hop:TRANSFER WHERE hop IN hops]->{1,6}(target)
RETURN shown, at_most, true AS in_time_order
ORDER BY at_most DESC, [hop IN relationships(shown) | hop.id]
