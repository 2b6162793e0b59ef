// The alerts that hold any of some accounts, transfers or communities.
// Parameters: accounts, transfers, communities (ids). Columns: ids.
CALL () {
  UNWIND $accounts AS id
  MATCH (:Account {id: id})<-[:INVOLVES]-(alert)
  RETURN alert
  UNION
  WITH $transfers + $communities AS ids WHERE ids <> []
  MATCH (alert:Alert)
  WHERE any(id IN $transfers WHERE id IN alert.transfers) OR any(id IN $communities WHERE id IN alert.communities)
  RETURN alert
}
RETURN collect(alert.id) AS ids
