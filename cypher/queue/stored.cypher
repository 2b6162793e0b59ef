// The stored alerts. Columns: id, written (a digest of what was stored with it; null before there was one).
MATCH (alert:Alert)
RETURN alert.id AS id, alert.written AS written
