// Stored comparisons of two periods. Parameters: keys. Columns: key, summary, rows (in the list's order).
MATCH (comparison:ShiftComparison) WHERE comparison.key IN $keys
RETURN comparison.key AS key, comparison.summary AS summary,
       COLLECT { MATCH (comparison)-[:LISTS]->(shift:Shift) RETURN properties(shift) ORDER BY shift.place } AS rows
