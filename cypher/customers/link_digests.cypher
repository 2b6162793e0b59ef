// What tells whether each stored link is still right. An unload may have taken some of its accounts.
// Columns: ids, digests (0 where a person has judged it since), sizes.
MATCH (link:Link)
RETURN collect(link.id) AS ids, collect(coalesce(link.digest, 0)) AS digests,
       collect(COUNT { (link)<-[:SHARES]-() }) AS sizes
