// Give transfers their risk. A transfer without one has risk 0. Parameters: keys, risks, flagged (a flag for each).
UNWIND range(0, size($keys) - 1) AS i
MATCH ()-[t:TRANSFER]->() WHERE id(t) = $keys[i]
SET t += {risk: $risks[i], flagged: nullIf($flagged[i], false)}
