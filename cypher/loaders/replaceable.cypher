// Whether the database holds nothing that the bulk importer cannot be given back: only watchlists and their log.
// Columns: replaceable.
RETURN COUNT { ()-[]->() } = 0 AND NOT EXISTS {
  MATCH (n) WHERE NOT (n:Workspace OR n:Listed OR n:Watchlist OR n:Lock OR (n:Entry AND n.kind = 'watchlist'))
} AS replaceable
