// What some alerts said in one queue. Parameters: alerts (ids), versions (the numbers that it showed).
// Columns: said (maps of an AlertVersion's properties and first_raised, with times in epoch microseconds, since the
// driver is slow to read a datetime).
MATCH (version:AlertVersion) WHERE version.alert IN $alerts
WITH version.alert AS id, min(version.at) AS raised,
     collect(CASE WHEN version.number IN $versions THEN version END) AS shown
UNWIND shown AS version
RETURN collect(version {
  .*, at: null,
  start: version.start.epochSeconds * 1000000 + version.start.microsecond,
  end: version.end.epochSeconds * 1000000 + version.end.microsecond,
  first_raised: raised.epochSeconds * 1000000 + raised.microsecond
}) AS said
