// Alerts in rank order. A filter that is null lets all through; a null status, those that need a look.
// Parameters: status (or 'all'), since, min_amount, typologies, account, transfer, community, new, offset, limit.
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
WITH alert, CASE WHEN $status IS NULL THEN alert.status = 'open' OR alert.reopened
                 ELSE $status IN ['all', alert.status] END AS wanted
ORDER BY alert.rank
WITH collect(CASE WHEN wanted THEN alert END) AS chosen, collect([alert.status, wanted, alert.change]) AS states
RETURN [alert IN chosen[$offset..$offset + $limit] | properties(alert)] AS alerts,
       COLLECT { UNWIND states AS state WITH state, count(*) AS alerts RETURN state + alerts } AS states
