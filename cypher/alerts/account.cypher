// What analysis found of an account, and its riskiest transfers, then its latest.
// Parameters: id, limit. Columns: risk, signal, pattern, gae_pattern, communities (ids), transfers (one to itself
// counts once), transfers_sent, transfers_received, keys.
MATCH (a:Account {id: $id})
CALL (a) {
  MATCH (a)-[t:TRANSFER]-()
  WITH t ORDER BY coalesce(t.risk, 0.0) DESC, t.at DESC, t.id LIMIT $limit
  RETURN collect(id(t)) AS keys
}
RETURN coalesce(a.risk, 0.0) AS risk, a.risk_signal AS signal, a.pattern AS pattern, a.gae_pattern AS gae_pattern,
       COLLECT { MATCH (a)-[:MEMBER_OF]->(community) RETURN community.id ORDER BY community.id } AS communities,
       COUNT { (a)-[:TRANSFER]-() } AS transfers,
       COUNT { (a)-[:TRANSFER]->() } AS transfers_sent, COUNT { (a)<-[:TRANSFER]-() } AS transfers_received, keys
