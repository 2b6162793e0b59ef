// Communities, those to look at first on top. A filter that is null lets all through.
// For unusual flows the label is replaced, since a label given as a parameter uses no index.
// Parameters: current (the windows' fingerprints), pattern, gae_pattern, at (a time in the window), account,
// min_size, limit. Columns: community (its properties).
MATCH (c:Community)
WHERE c.priority >= 0 AND c.fingerprint IN $current
  AND ($pattern IS NULL OR c.pattern = $pattern)
  AND ($gae_pattern IS NULL OR c.gae_pattern = $gae_pattern)
  AND ($at IS NULL OR c.window_start <= $at < c.window_end)
  AND ($account IS NULL OR $account IN c.accounts)
  AND c.size >= $min_size
WITH c ORDER BY c.priority DESC, c.id LIMIT $limit
RETURN c {
  .id, .window_start, .window_end, .accounts, .amount, .pattern, .gae_pattern, .gae_error, .holders,
  .collector, .sink, .collusion, .branching, .scatter_gather, .gather_scatter
} AS community
