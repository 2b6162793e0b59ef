// Take the risk off transfers. Parameters: keys.
UNWIND $keys AS key
MATCH ()-[t:TRANSFER]->() WHERE id(t) = key
REMOVE t.risk, t.flagged
