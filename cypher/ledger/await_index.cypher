// Wait until one index is built, for a day at most. Parameters: name.
CALL db.awaitIndex($name, 86400)
