// Give a window's communities its fingerprint and its largest degrees. Parameters: window (its id).
MATCH (window:Window {id: $window})
CALL (window) {
  MATCH (payer)-[t:TRANSFER]->(payee)
  USING INDEX SEEK t:TRANSFER(at)
  WHERE t.at >= window.start AND t.at < window.end AND payer <> payee
  WITH DISTINCT payer, payee WHERE payer.pseudo IS NULL AND payee.pseudo IS NULL
  UNWIND [[payee, 1, 0], [payer, 0, 1]] AS side
  WITH side[0] AS account, sum(side[1]) AS in_degree, sum(side[2]) AS out_degree
  RETURN max(in_degree) AS largest_in, max(out_degree) AS largest_out
}
MATCH (community:Community) WHERE community.id STARTS WITH 'C' + $window
WITH community, 'format-1-' + $window AS fingerprint, largest_in, largest_out
CALL (community, fingerprint, largest_in, largest_out) {
  SET community += {fingerprint: fingerprint, largest_in_degree: largest_in, largest_out_degree: largest_out}
} IN TRANSACTIONS OF 5000 ROWS
