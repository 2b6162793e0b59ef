// Register an import, or change what is known of it.
// Parameters: id, properties.
MERGE (i:Import {id: $id})
SET i += $properties
