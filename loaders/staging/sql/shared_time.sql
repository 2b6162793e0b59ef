-- How many rows of a file lie in the time that some others cover, and how many of those the others have word for word.
-- Parameters: own and others (numbers of imports), places (of lines that count in any case).
WITH others AS (
    SELECT string_agg(DISTINCT name, ', ' ORDER BY name) AS names, sum(rows) AS theirs,
        min(first)::DATE AS first, max(last)::DATE AS last
    FROM sources WHERE number IN $others
)
SELECT names, theirs, count(*),
    count(*) FILTER ((view, key) IN (SELECT (view, key) FROM near WHERE number IN $others))
FROM near, others
WHERE number = $own AND rank > 0 AND ("at"::DATE BETWEEN first AND last OR place IN (SELECT unnest($places)))
GROUP BY ALL
