// Communities, those to look at first on top. A filter that is null lets all through.
// Parameters: pattern, gae_pattern, at (a time in the window), account, min_size, limit.
// Columns: the community's properties.
MATCH (c:Community)
WHERE c.priority >= 0
  AND ($pattern IS NULL OR c.pattern = $pattern)
  AND ($gae_pattern IS NULL OR c.gae_pattern = $gae_pattern)
  AND ($at IS NULL OR c.window_start <= $at < c.window_end)
  AND ($account IS NULL OR $account IN c.accounts)
  AND c.size >= $min_size
WITH c ORDER BY c.priority DESC, c.id LIMIT $limit
RETURN c.id AS id, c.window_start AS window_start, c.window_end AS window_end, c.size AS size, c.accounts AS accounts,
       c.pattern AS pattern, c.collector AS collector, c.sink AS sink, c.collusion AS collusion,
       c.branching AS branching, c.scatter_gather AS scatter_gather, c.gather_scatter AS gather_scatter,
       c.gae_pattern AS gae_pattern, c.gae_error AS gae_error, c.lead AS lead, c.holders AS holders, c.amount AS amount
