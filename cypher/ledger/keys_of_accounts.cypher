// The transfers that some accounts sent or received.
// Parameters: accounts, start and end (exclusive; either may be null), most. Columns: keys.
UNWIND $accounts AS id
MATCH (:Account {id: id})-[t:TRANSFER]-()
WHERE ($start IS NULL OR t.at >= $start) AND ($end IS NULL OR t.at < $end)
WITH DISTINCT id(t) AS key LIMIT $most
RETURN collect(key) AS keys
