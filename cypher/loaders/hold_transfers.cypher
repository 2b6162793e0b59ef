// Add imports and sightings to transfers that exist.
// Parameters: seconds (in which they lie), places (id -> its place in the lists), imports, sightings (a list each),
// ledger (what the sighting of a ledger's row begins with).
UNWIND $seconds AS second
MATCH ()-[t:TRANSFER]->()
USING INDEX SEEK t:TRANSFER(at)
WHERE t.at >= datetime({epochSeconds: second}) AND t.at < datetime({epochSeconds: second + 1})
WITH t, $places[t.id] AS i
WHERE i IS NOT NULL
WITH t, [number IN $imports[i] WHERE NOT number IN t.imports] AS imports,
     [sighting IN $sightings[i] WHERE NOT sighting IN coalesce(t.sightings, [])] AS sightings
WHERE imports <> [] OR sightings <> []
// A transfer without sightings came from a ledger's row, which is noted only once something else has shown it too.
SET t.imports = t.imports + imports,
    t.sightings = CASE WHEN sightings = [] THEN t.sightings ELSE coalesce(t.sightings, [$ledger + t.id]) + sightings END
