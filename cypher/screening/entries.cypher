// Everyone on any watchlist.
// Columns: entries ([name, lists, kind, aliases, born] for each).
MATCH (e:Listed)
RETURN collect([e.name, e.lists, e.kind, coalesce(e.aliases, []), coalesce(e.born, [])]) AS entries
