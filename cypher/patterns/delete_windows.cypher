// Delete windows with their communities, in batches, the Window node last.
// Parameters: ids.
UNWIND $ids AS id
CALL (id) {
  MATCH (community:Community) WHERE community.id STARTS WITH 'C' + id RETURN community AS node
  UNION ALL
  MATCH (window:Window {id: id}) RETURN window AS node
}
CALL (node) { DETACH DELETE node } IN TRANSACTIONS OF 5000 ROWS
