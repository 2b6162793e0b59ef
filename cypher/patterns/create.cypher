// Store some communities of one window.
// Parameters: start, end, labels (pattern -> label), and lists with an item for each community: id, accounts, pagerank,
// hub, authority, pattern, lead, indicators and holders (six each, most specific pattern first), gae_pattern,
// gae_error, amount, priority.
UNWIND range(0, size($id) - 1) AS i
WITH i, $indicators[i] AS indicator
CREATE (:Community:$(coalesce($labels[$pattern[i]], [])) {
  id: $id[i], window_start: $start, window_end: $end, size: size($accounts[i]),
  accounts: $accounts[i], pagerank: $pagerank[i], hub: $hub[i], authority: $authority[i],
  scatter_gather: indicator[0], gather_scatter: indicator[1], branching: indicator[2],
  collusion: indicator[3], collector: indicator[4], sink: indicator[5], holders: $holders[i],
  pattern: $pattern[i], lead: $lead[i], gae_pattern: $gae_pattern[i], gae_error: $gae_error[i],
  amount: $amount[i], priority: $priority[i]
})
