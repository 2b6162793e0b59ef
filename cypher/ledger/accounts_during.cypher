// The accounts that have a transfer in a stretch of time. Parameters: start, end. Columns: as in accounts.cypher.
MATCH (sender)-[t:TRANSFER]->(receiver)
USING INDEX SEEK t:TRANSFER(at)
WHERE t.at >= $start AND t.at < $end
UNWIND [sender, receiver] AS a
WITH DISTINCT a
// include ledger/parts/account_lists
