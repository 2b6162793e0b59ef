// Every alert that was ever raised. Columns: id, at (when it first was), typology (its latest).
MATCH (version:AlertVersion)
WITH version ORDER BY version.number
RETURN version.alert AS id, min(version.at) AS at, last(collect(version.typology)) AS typology
