// A community's members, and what they paid each other in its window: the 900 largest transfers.
// Parameters: community (its id). Columns: shown (the community, and then a path for each transfer).
MATCH (community:Community|UnusualCommunity {id: $community})
WHERE EXISTS { (:Window|UnusualWindow {fingerprint: community.fingerprint}) }
CALL (community) {
  RETURN community AS shown
  UNION ALL
  // include indicators/parts/transfers
  WITH t, max(coalesce(t.value, t.amount)) AS value
  ORDER BY value DESC, t.id LIMIT 900
  MATCH path = ()-[t]->()
  RETURN path AS shown
}
RETURN shown
