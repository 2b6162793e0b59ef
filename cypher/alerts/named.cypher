// The alerts of the present queue that have these ids or aliases, in rank order. Parameters: ids. Columns: alert.
MATCH (alert:Alert) WHERE alert.id IN $ids
WITH collect(alert) AS found, collect(alert.id) AS ids
// No index has the aliases, so they are read only for an id that is no alert's own.
UNWIND found + COLLECT {
  WITH [id IN $ids WHERE NOT id IN ids] AS others WHERE others <> []
  MATCH (alert:Alert) WHERE any(alias IN alert.aliases WHERE alias IN others) AND NOT alert.id IN ids
  RETURN alert
} AS alert
WITH alert ORDER BY alert.rank
RETURN properties(alert) AS alert
