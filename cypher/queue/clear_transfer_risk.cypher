// Take the risk off transfers. Parameters: keys.
UNWIND $keys AS key
CALL (key) {
  MATCH ()-[t:TRANSFER]->() WHERE id(t) = key
  REMOVE t.risk, t.flagged
} IN TRANSACTIONS OF 5000 ROWS
