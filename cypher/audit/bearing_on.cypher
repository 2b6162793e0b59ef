// A page of the entries that bear on an alert, case or account, the latest first, without the evidence.
// Parameters: names (its ids); of an alert also accounts and runs (whose queues held it); offset, limit.
// Columns: as in audit/parts/entry.
WITH COLLECT { MATCH (event:CaseEvent) WHERE any(id IN event.alerts WHERE id IN $names) RETURN event.about } AS cases
MATCH (entry:Entry)
WHERE entry.about IN $names OR entry.about IN cases OR entry.about IN $runs OR entry.case IN $names
   OR any(id IN entry.aliases WHERE id IN $names) OR any(id IN entry.accounts WHERE id IN $names)
   OR entry.kind IN ['suppression', 'lift', 'review'] AND entry.about IN $accounts
WITH entry ORDER BY entry.number DESC SKIP $offset LIMIT $limit
// include audit/parts/entry
