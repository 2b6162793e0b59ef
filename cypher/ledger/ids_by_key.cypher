// The ids of the transfers that have these keys now. Parameters: keys. Columns: keys, ids.
UNWIND $keys AS key
MATCH ()-[t:TRANSFER]->()
WHERE id(t) = key
RETURN collect(key) AS keys, collect(t.id) AS ids
