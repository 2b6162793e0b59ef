// Store alerts. Parameters: alerts, maps of `facts` (the fields of Alert in toolkit/model/alerts.py, and `written`) and
// `members` (pairs of an account and the facts of its INVOLVES: role and the fields of Activity).
UNWIND $alerts AS given
CREATE (alert:Alert)
SET alert = given.facts
WITH alert, given
UNWIND given.members AS member
MATCH (account:Account {id: member[0]})
CREATE (alert)-[involves:INVOLVES]->(account)
SET involves = member[1]
