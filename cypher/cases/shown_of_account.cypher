// The alerts that held an account, each as it last stood before a moment. Parameters: account, at. Columns: version.
MATCH (version:AlertVersion)
WHERE version.at <= $at AND $account IN version.accounts AND version.subject IS NULL
WITH version ORDER BY version.number
WITH version.alert AS alert, last(collect(version)) AS version
RETURN properties(version) AS version
