// Up to 15 transfers of `community`: the largest of each pair, and first those of the account that has its pattern.
// Ten communities then stay within the 300 nodes that Browser draws.
CALL (community) {
  // include indicators/parts/transfers
  WITH startNode(t) AS payer, endNode(t) AS payee, min([-coalesce(t.value, t.amount), t.id, t]) AS largest
  ORDER BY community.lead IN [payer.id, payee.id] DESC, largest LIMIT 15
  WITH largest[2] AS t
  MATCH shown = ()-[t]->()
  RETURN shown
}
