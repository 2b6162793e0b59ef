// Set properties of the Workspace node; null removes one.
// Parameters: properties.
MATCH (workspace:Workspace)
SET workspace += $properties
