// Register an import, or replace what is known of it.
// Parameters: properties (with its id).
MERGE (i:Import {id: $properties.id})
SET i = $properties
