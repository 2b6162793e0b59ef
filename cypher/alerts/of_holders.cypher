// The raised alerts that suspect another account of the same customer, the best last.
// Parameters: accounts (ids). Columns: account, alert.
UNWIND $accounts AS id
MATCH (:Account {id: id})<-[:OWNS]-(:Customer)-[:OWNS]->(other:Flagged)<-[:INVOLVES]-(alert)
WHERE alert.detected AND other.id IN alert.suspects
WITH DISTINCT id, alert ORDER BY alert.rank DESC
RETURN id AS account, properties(alert) AS alert
