// The register of ids: every version of every alert that was ever shown, the oldest first.
// Columns: version (its properties, as add_versions.cypher describes them).
MATCH (version:AlertVersion)
RETURN properties(version) AS version
ORDER BY version.number
