// Everything that some alerts have ever said, the oldest first. Parameters: ids. Columns: version.
MATCH (version:AlertVersion)
WHERE version.alert IN $ids
RETURN properties(version) AS version
ORDER BY version.number
