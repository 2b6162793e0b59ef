// Remove the alerts, and what their accounts had from them. Alerts are derived: each run replaces them, so whatever
// must last (a decision, a case) names an alert by its id and has no relationship to it.
MATCH (alert:Alert)
CALL (alert) {
  CALL (alert) {
    MATCH (alert)-[:INVOLVES]->(account)
    REMOVE account:Flagged
    WITH account
    MATCH (account)-[membership:MEMBER_OF {alerted: true}]->()
    DELETE membership
  }
  DETACH DELETE alert
}
