// One community of the last whole run. Parameters: id. Columns: community (its properties).
MATCH (community:Community|UnusualCommunity {id: $id})
WHERE EXISTS { (:Window|UnusualWindow {fingerprint: community.fingerprint}) }
RETURN properties(community) AS community
