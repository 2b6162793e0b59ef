// Whether a suppression has run out since the alerts' statuses were last settled. Columns: expired.
OPTIONAL MATCH (head:Lock {name: 'log'})
RETURN EXISTS {
  MATCH (suppression:Suppression)
  WHERE suppression.until <= datetime.realtime('Z') AND (head.settled IS NULL OR suppression.until > head.settled)
} AS expired
