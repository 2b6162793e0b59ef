// The transfers of some seconds whose property `name` has one of the values.
// Parameters: seconds (since the epoch), name, values. Columns: keys.
UNWIND $seconds AS second
MATCH ()-[t:TRANSFER]->()
USING INDEX SEEK t:TRANSFER(at)
WHERE t.at >= datetime({epochSeconds: second}) AND t.at < datetime({epochSeconds: second + 1})
  AND t[$name] IN $values
RETURN collect(id(t)) AS keys
