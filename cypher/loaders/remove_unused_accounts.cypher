// Delete the accounts that have no transfer and are in no accounts file. It commits in batches.
MATCH (a:Account)
WHERE a.imports IS NULL AND NOT EXISTS { (a)-[:TRANSFER]-() }
CALL (a) { DETACH DELETE a } IN TRANSACTIONS OF 20000 ROWS
