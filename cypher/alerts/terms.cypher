// The names and payment references by which the report finds some alerts.
// Parameters: ids, longest (letters of a reference). Columns: terms (a list for each id).
UNWIND $ids AS id
OPTIONAL MATCH (alert:Alert {id: id})
WITH alert, alert.transfers AS evidence
RETURN collect(COLLECT {
  MATCH (alert)-[:INVOLVES]->(member)
  UNWIND [member.name, member.owner] AS name
  WITH name WHERE name IS NOT NULL
  RETURN DISTINCT toString(name) AS term ORDER BY term
} + COLLECT {
  UNWIND alert.keys AS key
  MATCH ()-[t:TRANSFER]->() WHERE id(t) = key AND t.reference IS NOT NULL AND t.id IN evidence
  RETURN DISTINCT left(t.reference, $longest) AS term
}) AS terms
