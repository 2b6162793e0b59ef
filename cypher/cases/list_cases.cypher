// The cases' summaries. Parameters: statuses (null for every case). Columns: summary.
MATCH (summary:Case)
WHERE $statuses IS NULL OR summary.status IN $statuses
RETURN properties(summary) AS summary
