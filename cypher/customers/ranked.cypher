// Customers by the highest risk of their accounts. An account without a Customer node stands for itself.
// Parameters: everyone, bank and filed (whose accounts count), has_risk (those with a risk, or the rest), limit.
// Columns: rows (lists of id, name, accounts, risk, the riskiest account and its strongest signal).
CALL () {
  // The index gives enough holders to fill the list, and no account below the least of their risks can be in it.
  MATCH (a:Account) WHERE a.risk > 0.0
    AND a.pseudo IS NULL AND ($everyone OR a.bank = $bank OR ($filed AND a.imports IS NOT NULL))
  WITH a ORDER BY a.risk DESC
  WITH DISTINCT coalesce(head([(customer:Customer)-[:OWNS]->(a) | customer]), a) AS holder LIMIT $limit
  MATCH (holder)-[:OWNS*0..1]->(a:Account WHERE a.risk > 0.0)
  RETURN min(a.risk) AS least
}
CALL (least) {
  WITH least WHERE $has_risk MATCH (a:Account) WHERE a.risk >= least RETURN a
  UNION ALL
  WITH 1 AS one WHERE NOT $has_risk MATCH (a:Account) RETURN a
}
WITH a WHERE a.pseudo IS NULL AND ($everyone OR a.bank = $bank OR ($filed AND a.imports IS NOT NULL))
OPTIONAL MATCH (customer:Customer)-[:OWNS]->(a)
WITH coalesce(customer, a) AS holder, max([coalesce(a.risk, 0.0), a.id, coalesce(a.risk_signal, '')]) AS top
WHERE (top[0] > 0.0) = $has_risk
WITH holder, top ORDER BY top[0] DESC, holder.id LIMIT $limit
WITH holder, top, CASE WHEN holder:Customer THEN holder.accounts ELSE [holder.id] END AS accounts
RETURN collect([holder.id, holder.name, accounts] + top) AS rows
