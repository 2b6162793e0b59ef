// Every alert that was ever raised.
// Columns: rows (lists of id, when it first was, in milliseconds, and its latest typology), aliases (in today's queue).
CALL () {
  MATCH (version:AlertVersion)
  WITH version.alert AS id, min(version.at) AS at, max([version.number, version.typology]) AS latest
  RETURN collect([id, at.epochMillis, latest[1]]) AS rows
}
RETURN rows, COLLECT { MATCH (alert:Alert) UNWIND alert.aliases AS alias RETURN alias } AS aliases
