// Store alerts. Their suspects get the label Flagged.
// Parameters: alerts, maps of `facts` (the fields of Alert in toolkit/model/alerts.py) and `members` (maps of account,
// flagged, and the facts of its INVOLVES: role and the fields of Activity).
UNWIND $alerts AS given
CREATE (alert:Alert)
SET alert = given.facts
WITH alert, given
UNWIND given.members AS member
MATCH (account:Account {id: member.account})
CREATE (alert)-[involves:INVOLVES]->(account)
SET involves = member.facts
WITH account, member WHERE member.flagged
SET account:Flagged
