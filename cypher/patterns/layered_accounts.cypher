// The accounts of the communities of all flows that have some labels.
// Parameters: current (the windows' fingerprints), patterns. Columns: accounts, times (in how many windows).
MATCH (community:Community)
WHERE community.pattern IN $patterns AND community.fingerprint IN $current
UNWIND community.accounts AS account
WITH account, count(*) AS times
RETURN collect(account) AS accounts, collect(times) AS times
