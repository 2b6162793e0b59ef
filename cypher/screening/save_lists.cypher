// Replace the records of some watchlists.
// Parameters: names (of those to go), lists (the properties of those to come).
CALL () { MATCH (old:Watchlist) WHERE old.name IN $names DELETE old }
UNWIND $lists AS properties
CREATE (list:Watchlist)
SET list = properties
