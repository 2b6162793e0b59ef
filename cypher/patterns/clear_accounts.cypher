// Take the results off accounts that are in no window any more.
// Parameters: ids.
UNWIND $ids AS id
CALL (id) {
  MATCH (a:Account {id: id})
  REMOVE a.window, a.community, a.pattern, a.gae_pattern, a.gae_error, a.pagerank, a.hub, a.authority
} IN TRANSACTIONS OF 20000 ROWS
