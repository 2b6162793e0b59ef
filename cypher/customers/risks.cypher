// Parameters: accounts. Columns: risks (lists of an account's risk, id and strongest signal).
UNWIND $accounts AS id
MATCH (a:Account {id: id})
RETURN collect([coalesce(a.risk, 0.0), a.id, coalesce(a.risk_signal, '')]) AS risks
