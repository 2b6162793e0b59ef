// Wait until every index is built, for a day at most.
CALL db.awaitIndexes(86400)
