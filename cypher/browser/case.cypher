// A case, and the transfers that are selected in it.
// Parameters: case_id. Columns: shown (the case, and then a path for each transfer).
MATCH (summary:Case {id: $case_id})
CALL (summary) {
  RETURN summary AS shown
  UNION ALL
  WITH summary.accounts AS members, summary.transfers AS selection
  UNWIND members AS id
  MATCH (member:Account {id: id} WHERE member.pseudo IS NULL)-[t:TRANSFER]-()
  WHERE t.id IN selection
  WITH DISTINCT t ORDER BY t.at
  MATCH path = ()-[t]->()
  RETURN path AS shown
}
RETURN shown
