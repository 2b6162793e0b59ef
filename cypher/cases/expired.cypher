// Whether a suppression or an inconclusive verdict has run out since the alerts' statuses were last settled.
// Parameters: usual_days (for which a verdict of format 1 holds, as it names no end). Columns: expired.
OPTIONAL MATCH (head:Lock {name: 'log'})
RETURN EXISTS {
  MATCH (ruling:Suppression|Decision)
  WHERE ruling:Suppression OR ruling.verdict = 'inconclusive'
  WITH coalesce(ruling.until, ruling.at + duration({days: $usual_days})) AS until
  WHERE until <= datetime.realtime('Z') AND (head.settled IS NULL OR until > head.settled)
} AS expired
