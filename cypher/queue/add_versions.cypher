// Add to the register what alerts say now, where that is not what they said last. It is never changed or rebuilt.
// Parameters: versions (maps of the fields of AlertVersion in toolkit/model/alerts.py).
UNWIND $versions AS given
CREATE (version:AlertVersion)
SET version = given
