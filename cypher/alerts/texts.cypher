// What a search finds each alert by: its ids and reason, and the ids and names of its accounts.
// Columns: ids, texts (a line for each of those).
MATCH (alert:Alert)
WITH alert, [alert.who, alert.reason] + alert.aliases + alert.accounts +
     [(alert)-[:INVOLVES]->(member WHERE member.name IS NOT NULL) | toString(member.name)] AS lines
RETURN collect(alert.id) AS ids, collect(reduce(text = alert.id, line IN lines | text + '\n' + coalesce(line, ''))) AS texts
