// A value for each parameter of the saved queries: the top alert, two accounts between which money passed in one of the
// first alerts, the top community, and the latest case. Columns: alert, account, other, community, case_id.
WITH COLLECT { MATCH (a:Alert) WHERE a.rank IS NOT NULL RETURN a ORDER BY a.rank LIMIT 5 } AS alerts,
     head(COLLECT {
       MATCH (c:Community) WHERE c.priority >= 0 AND EXISTS { (:Window {fingerprint: c.fingerprint}) }
       RETURN c ORDER BY c.priority DESC, c.id LIMIT 1
     }) AS c
WITH alerts, c, head(COLLECT {
  UNWIND alerts AS a
  MATCH (a)-[:INVOLVES]->(middle WHERE middle.pseudo IS NULL)-[t:TRANSFER]-(end WHERE end.pseudo IS NULL)
  WHERE t.id IN a.transfers AND end <> middle
  WITH a, middle, min(CASE WHEN endNode(t) = middle THEN [t.at, end.id] END) AS first_in,
       max(CASE WHEN startNode(t) = middle THEN [t.at, end.id] END) AS last_out
  WHERE first_in[0] <= last_out[0] AND first_in[1] <> last_out[1]
  RETURN [first_in[1], last_out[1]] ORDER BY a.rank, middle.id LIMIT 1
}) AS ends, coalesce(head(alerts), c).accounts AS accounts
RETURN head(alerts).id AS alert, coalesce(ends[0], head(accounts)) AS account, coalesce(ends[1], last(accounts)) AS other,
       c.id AS community, head(COLLECT { MATCH (k:Case) RETURN k.id ORDER BY k.opened DESC LIMIT 1 }) AS case_id
