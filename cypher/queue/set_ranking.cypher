// List the transfers that have a risk. Parameters: keys (the riskiest first), risks, flagged (a flag for each).
CALL () {
  UNWIND $keys AS key
  MATCH ()-[t:TRANSFER]->() WHERE id(t) = key
  RETURN collect(t.id) AS ids
}
MERGE (ranking:TransferRanking)
SET ranking += {keys: $keys, ids: ids, risks: $risks, flagged: $flagged}
