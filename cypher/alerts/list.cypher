// Alerts in the order of $sort, then of rank. A filter that is null lets all through; a null status, those that need a look.
// Parameters: status (or 'all'), since, min_amount, typologies, account, transfer, community, new, lowest and below
// (scores), assignee (in small letters), waiting, proposed, due_before, sort, offset, limit; and pattern, accounts and
// transfers, any one of which finds an alert.
// Columns: alerts (their properties), and for all that pass the filters, whatever their status: states (lists of
// status, whether it has the status asked for, change, and a count).
MATCH (alert:Alert)
WHERE ($since IS NULL OR alert.end >= $since)
  AND ($min_amount IS NULL OR alert.amount >= $min_amount)
  AND ($typologies IS NULL OR alert.typology IN $typologies)
  AND ($account IS NULL OR $account IN alert.accounts)
  AND ($transfer IS NULL OR $transfer IN alert.transfers)
  AND ($community IS NULL OR $community IN alert.communities)
  AND ($new IS NULL OR alert.change IS NOT NULL)
  AND ($lowest IS NULL OR alert.score >= $lowest) AND ($below IS NULL OR alert.score < $below)
  AND ($assignee IS NULL OR toLower(coalesce(alert.assignee, '')) = $assignee)
  AND (NOT $waiting OR alert.waiting IS NOT NULL)
  AND (NOT $proposed OR alert.proposal IS NOT NULL)
  AND ($due_before IS NULL OR alert.due < $due_before)
  AND CASE
    WHEN $pattern IS NULL AND $accounts IS NULL AND $transfers IS NULL THEN true
    WHEN any(id IN $accounts WHERE id IN alert.accounts) OR any(id IN $transfers WHERE id IN alert.transfers) THEN true
    WHEN $pattern IS NULL THEN false
    WHEN any(text IN [alert.id, alert.who, alert.reason] + alert.aliases + alert.accounts WHERE text =~ $pattern) THEN true
    ELSE EXISTS { (alert)-[:INVOLVES]->(member:Account WHERE member.name =~ $pattern) }
  END
WITH alert, CASE WHEN $status IS NULL THEN alert.status = 'open' OR alert.reopened
                 ELSE $status IN ['all', alert.status] END AS wanted
ORDER BY CASE $sort WHEN 'amount' THEN -alert.amount WHEN 'end' THEN -alert.end.epochMillis
                    WHEN 'age' THEN alert.first_raised WHEN 'due' THEN alert.due END, alert.rank
WITH collect(CASE WHEN wanted THEN alert END) AS chosen, collect([alert.status, wanted, alert.change]) AS states
RETURN [alert IN chosen[$offset..$offset + $limit] | properties(alert)] AS alerts,
       COLLECT { UNWIND states AS state WITH state, count(*) AS alerts RETURN state + alerts } AS states
