// The typologies that alerts have had. Columns: typology.
MATCH (version:AlertVersion)
RETURN DISTINCT version.typology AS typology ORDER BY typology
