// Hold the audit log until the transaction ends, and read where it ends. Analysts share the server's clock.
// Columns: number and hash (of the last entry, as the head remembers them; null in an empty log), now.
MERGE (head:Lock {name: 'log'})
SET head.since = datetime()
RETURN head.number AS number, head.hash AS hash, datetime.realtime('Z') AS now
