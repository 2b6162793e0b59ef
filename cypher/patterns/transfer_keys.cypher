// The transfers that make a community, the largest first. Parameters: community (its id), limit. Columns: keys.
MATCH (community:Community|UnusualCommunity {id: $community})
WHERE EXISTS { (:Window|UnusualWindow {fingerprint: community.fingerprint}) }
// include indicators/parts/transfers
// Grouping leaves the lists of members behind, which a sort would count against its memory once for each row.
WITH t, max(coalesce(t.value, t.amount)) AS value
ORDER BY value DESC, t.id LIMIT $limit
RETURN collect(id(t)) AS keys
