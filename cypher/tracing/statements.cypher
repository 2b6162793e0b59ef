// One side of some accounts' statements, as lists. Self-transfers and zero amounts move no money and are left out.
// Parameters: accounts (ids); sent (whether the side is what they sent, or what they received); onward (whether the
// trace follows this side); decimals (to which converted amounts are rounded); sources (ids) and keys (of transfers),
// outside which nothing of a pseudo-account is read.
// Columns: account, pseudo, times (epoch microseconds), values (in the base currency); and if onward, others and keys.
UNWIND $accounts AS id
MATCH (account:Account {id: id})
WITH account, id, coalesce(account.pseudo, false) AS pseudo
CALL (account, id, pseudo) {
  WITH account, pseudo WHERE NOT pseudo OR id IN $sources
  CALL (account) {
    WITH account WHERE $sent
    MATCH (account)-[t:TRANSFER]->(other)
    RETURN t, other
    UNION ALL
    WITH account WHERE NOT $sent
    MATCH (account)<-[t:TRANSFER]-(other)
    RETURN t, other
  }
  WITH t, other WHERE other <> account AND (NOT pseudo OR $keys = [] OR id(t) IN $keys)
  WITH t, other, t.at AS at, coalesce(round(t.value, $decimals), t.amount) AS value
  WHERE value > 0
  RETURN collect(at.epochSeconds * 1000000 + at.microsecond) AS times, collect(value) AS values,
         collect(CASE WHEN $onward THEN other.id END) AS others, collect(CASE WHEN $onward THEN id(t) END) AS keys
}
RETURN id AS account, pseudo, times, values, others, keys
