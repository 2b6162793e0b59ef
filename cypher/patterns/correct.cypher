// Record an analyst's label for a community. It keeps the community's shape and accounts, and has no relationship to
// anything that a rerun may delete. A Correction is never changed; a later one supersedes it.
// Parameters: id, label, by, note, source and target (the shape's edges).
MATCH (community:Community|UnusualCommunity {id: $id})
WHERE EXISTS { (:Window|UnusualWindow {fingerprint: community.fingerprint}) }
CREATE (:Correction {
  number: COUNT { (:Correction) } + 1, at: datetime({timezone: 'UTC'}), by: $by, note: $note,
  community: community.id, window_start: community.window_start, window_end: community.window_end,
  accounts: community.accounts, size: community.size, source: $source, target: $target,
  label: $label, pattern: community.pattern, gae_pattern: community.gae_pattern
})
