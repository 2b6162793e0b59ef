// The loaded watchlists.
// Columns: name, entries, file, sha256, loaded_at, changed_at, content.
MATCH (list:Watchlist)
RETURN list.name AS name, list.entries AS entries, list.file AS file, list.sha256 AS sha256,
       list.loaded_at AS loaded_at, list.changed_at AS changed_at, list.content AS content
ORDER BY name
