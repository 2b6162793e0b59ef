// The accounts of some alerts. Parameters: ids.
// Columns: alert, account (its id), risk, activity (the fields of Activity in toolkit/model/alerts.py).
UNWIND $ids AS id
MATCH (:Alert {id: id})-[involves:INVOLVES]->(account:Account)
RETURN id AS alert, account.id AS account, coalesce(account.risk, 0.0) AS risk, properties(involves) AS activity
