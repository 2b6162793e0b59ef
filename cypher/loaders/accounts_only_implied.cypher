// The joined accounts that no file names by their own id any more. Columns: ids.
MATCH (a:Account)
WHERE a.former_ids IS NOT NULL AND a.imports IS NULL
  AND NOT EXISTS { (a)-[t:TRANSFER]->() WHERE t.sender_as IS NULL }
  AND NOT EXISTS { (a)<-[t:TRANSFER]-() WHERE t.receiver_as IS NULL }
RETURN collect(a.id) AS ids
