// An alert, and the transfers that are its evidence.
// Parameters: alert (its id). Columns: shown (the alert, and then a path for each transfer).
MATCH (alert:Alert)
WHERE alert.id = $alert OR $alert IN alert.aliases
CALL (alert) {
  RETURN alert AS shown
  UNION ALL
  WITH alert, alert.transfers AS evidence
  MATCH (alert)-[:INVOLVES]->(member WHERE member.pseudo IS NULL)-[t:TRANSFER]-()
  WHERE t.id IN evidence
  WITH DISTINCT t ORDER BY t.at
  MATCH path = ()-[t]->()
  RETURN path AS shown
}
RETURN shown
