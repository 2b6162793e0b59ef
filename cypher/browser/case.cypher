// A case, and the transfers that are selected in it.
// Parameters: case_id. Columns: shown (the case, and then a path for each transfer).
OPTIONAL MATCH (summary:Case {id: $case_id})
CALL (summary) {
  RETURN coalesce(summary, 'There is no such case. "moneytrail case open ALERT" opens one.') AS shown
  UNION ALL
  WITH summary.accounts AS members, summary.transfers AS selection
  UNWIND members AS id
  MATCH (member:Account {id: id} WHERE member.pseudo IS NULL)-[t:TRANSFER]-()
  WHERE t.id IN selection
  WITH t, min(t.at) AS at ORDER BY at, t.id
  MATCH path = ()-[t]->()
  RETURN path AS shown
}
RETURN shown
