// Every correction, oldest first.
// Columns: number, community, label, pattern and gae_pattern (what it corrected), at, by, note, size, source, target.
MATCH (c:Correction)
RETURN c.number AS number, c.community AS community, c.label AS label, c.pattern AS pattern,
       c.gae_pattern AS gae_pattern, c.at AS at, c.by AS by, c.note AS note,
       c.size AS size, c.source AS source, c.target AS target
ORDER BY number
