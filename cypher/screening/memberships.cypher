// Which lists each stored entry is on, as parallel lists, and the entries whose keys an older version made.
// Parameters: version. Columns: digests, lists, outdated.
MATCH (e:Listed)
RETURN collect(e.digest) AS digests, collect(e.lists) AS lists,
       collect(CASE WHEN e.version <> $version THEN e.digest END) AS outdated
