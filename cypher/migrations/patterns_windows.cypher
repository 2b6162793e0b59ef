// The windows that are still in format 1. Columns: id.
MATCH (window:Window) WHERE window.flows IS NULL
RETURN window.id AS id
