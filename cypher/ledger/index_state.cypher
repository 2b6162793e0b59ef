// The state of one index; no row where there is none.
// Parameters: name. Columns: state.
SHOW INDEXES YIELD name, state
WHERE name = $name
RETURN state
