// Move the transfers of some accounts to their new ids. A filler's go to the other party's own stand-in.
// Parameters: renamed (old id -> new id), fillers (ids), nobody (what a stand-in's id begins with).
UNWIND keys($renamed) + $fillers AS old
MATCH (:Account {id: old})-[t:TRANSFER]-()
WITH DISTINCT t
WITH t, startNode(t).id AS payer, endNode(t).id AS payee
WHERE NOT (payer IN $fillers AND payee IN $fillers)
WITH t, payer, payee, coalesce($renamed[payer], payer) AS sender, coalesce($renamed[payee], payee) AS receiver
WITH t, CASE WHEN payer IN $fillers THEN $nobody + receiver ELSE sender END AS sender_id,
     CASE WHEN payee IN $fillers THEN $nobody + sender ELSE receiver END AS receiver_id
CALL (*) {
  MERGE (sender:Account {id: sender_id})
  ON CREATE SET sender.pseudo = CASE WHEN sender_id STARTS WITH $nobody THEN true END
  MERGE (receiver:Account {id: receiver_id})
  ON CREATE SET receiver.pseudo = CASE WHEN receiver_id STARTS WITH $nobody THEN true END
  CREATE (sender)-[moved:TRANSFER]->(receiver)
  SET moved = properties(t)
  DELETE t
} IN TRANSACTIONS OF 10000 ROWS
