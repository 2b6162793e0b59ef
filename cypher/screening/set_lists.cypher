// Say which lists these entries are on. One that is on none is deleted.
// Parameters, as parallel lists: digests, lists.
UNWIND range(0, size($digests) - 1) AS i
MATCH (e:Listed {digest: $digests[i]})
SET e.lists = $lists[i]
WITH e WHERE e.lists = []
DETACH DELETE e
