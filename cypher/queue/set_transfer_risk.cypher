// Give transfers their risk. A transfer without one has risk 0. Parameters: keys, risks, flagged (a flag for each).
UNWIND range(0, size($keys) - 1) AS i
MATCH ()-[t:TRANSFER]->() WHERE id(t) = $keys[i]
WITH t, $risks[i] AS risk, $flagged[i] AS flagged
WHERE coalesce(t.risk, -1.0) <> risk OR coalesce(t.flagged, false) <> flagged
SET t.risk = risk, t.flagged = nullIf(flagged, false)
