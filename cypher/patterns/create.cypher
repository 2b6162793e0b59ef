// Store some communities of one window.
// Parameters: fingerprint, start, end and largest (in- and out-degree) of the window; labels (by pattern, '' for none);
// and lists with an item for each community: id, accounts, pagerank, hub, authority, pattern, lead, indicators and
// holders (six each, most specific pattern first), gae_pattern, gae_error, amount, priority, and for unusual flows
// payers and payees (the pairs that count) and since (where its time begins).
UNWIND range(0, size($id) - 1) AS i
WITH i, $indicators[i] AS indicator
CREATE (:$($labels[coalesce($pattern[i], '')]) {
  id: $id[i], fingerprint: $fingerprint, window_start: coalesce($since[i], $start), window_end: $end,
  size: size($accounts[i]), largest_in_degree: $largest[0], largest_out_degree: $largest[1],
  accounts: $accounts[i], pagerank: $pagerank[i], hub: $hub[i], authority: $authority[i],
  scatter_gather: indicator[0], gather_scatter: indicator[1], branching: indicator[2],
  collusion: indicator[3], collector: indicator[4], sink: indicator[5], holders: $holders[i],
  pattern: $pattern[i], lead: $lead[i], gae_pattern: $gae_pattern[i], gae_error: $gae_error[i],
  amount: $amount[i], priority: $priority[i], payers: $payers[i], payees: $payees[i]
})
