// A value for each parameter of the saved queries: the top alert, its first and last account, the top community, a case.
// Columns: alert, account, other, community, case_id.
WITH head(COLLECT { MATCH (a:Alert) RETURN a ORDER BY a.rank LIMIT 1 }) AS a,
     head(COLLECT {
       MATCH (c:Community) WHERE c.priority >= 0 AND EXISTS { (:Window {fingerprint: c.fingerprint}) }
       RETURN c ORDER BY c.priority DESC, c.id LIMIT 1
     }) AS c
RETURN a.id AS alert, head(coalesce(a, c).accounts) AS account, last(coalesce(a, c).accounts) AS other,
       c.id AS community, head(COLLECT { MATCH (k:Case) RETURN k.id ORDER BY k.opened DESC LIMIT 1 }) AS case_id
