// The transfers of a stretch of time that have no risk. Parameters: start, end. Columns: keys.
MATCH ()-[t:TRANSFER]->()
USING INDEX SEEK t:TRANSFER(at)
WHERE t.at >= $start AND t.at < $end AND t.risk IS NULL
WITH t ORDER BY t.at
RETURN collect(id(t)) AS keys
