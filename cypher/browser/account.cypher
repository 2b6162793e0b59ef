// An account with its holder, alerts and communities, what it shares with other accounts, and its 50 largest
// counterparties, each with its 5 largest transfers.
// Parameters: account (its id). Columns: shown (the account, and then paths from it).
MATCH (account:Account {id: $account})
CALL (account) {
  RETURN account AS shown
  UNION ALL
  MATCH path = (account)-[:INVOLVES|MEMBER_OF|OWNS|SHARES]-()
  RETURN path AS shown
  UNION ALL
  MATCH path = (account)-[t:TRANSFER]-(other)
  WITH other, path, coalesce(t.value, t.amount) AS value ORDER BY value DESC, t.id
  WITH other, collect(path)[..5] AS paths, sum(value) AS total ORDER BY total DESC, other.id LIMIT 50
  UNWIND paths AS shown
  RETURN shown
}
RETURN shown
