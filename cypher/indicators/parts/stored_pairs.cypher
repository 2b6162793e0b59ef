// Who paid whom among the members of a stored community.
MATCH (community:Community|UnusualCommunity {id: $community})
WHERE EXISTS { (:Window|UnusualWindow {fingerprint: community.fingerprint}) }
// include indicators/parts/transfers
WITH DISTINCT community, startNode(t).id AS payer, endNode(t).id AS payee
