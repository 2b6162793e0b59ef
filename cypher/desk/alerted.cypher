// The alerts that speak against some accounts, the best first. Parameters: accounts. Columns: account, id, typology, status.
UNWIND $accounts AS account
MATCH (:Account {id: account})<-[:INVOLVES]-(alert)
WHERE account IN alert.suspects
RETURN account, alert.id AS id, alert.typology AS typology, alert.status AS status
ORDER BY alert.rank
