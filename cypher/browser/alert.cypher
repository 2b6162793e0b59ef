// An alert, the transfers that are its evidence, and the roles of up to 12 of its suspects.
// Parameters: alert (its id). Columns: shown (the alert, and then a path for each role and each transfer).
MATCH (alert:Alert)
WHERE alert.id = $alert OR $alert IN alert.aliases
CALL (alert) {
  RETURN alert AS shown
  UNION ALL
  MATCH path = (alert)-[part:INVOLVES]->(suspect:Flagged)
  RETURN path AS shown ORDER BY part.moved DESC, suspect.id LIMIT 12
  UNION ALL
  WITH alert, alert.transfers AS evidence
  MATCH (alert)-[:INVOLVES]->(member WHERE member.pseudo IS NULL)-[t:TRANSFER]-()
  WHERE t.id IN evidence
  WITH t, min(t.at) AS at ORDER BY at, t.id
  MATCH path = ()-[t]->()
  RETURN path AS shown
}
RETURN shown
