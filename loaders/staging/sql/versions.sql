-- Each different payment that has an id which another has too, in the fresh lines or the stored transfers.
-- The stored one keeps the id, or else the earliest. The others have `is_extended`, and the id `extended`.
CREATE OR REPLACE TABLE versions AS
WITH named AS (
    SELECT own_id AS id, sender, receiver, "at", amount, currency, type, reference, file,
        view NOT NULL AS is_sighting, false AS was_extended
    FROM fresh WHERE own_id NOT NULL AND NOT known
    UNION ALL
    SELECT regexp_replace(id, $extension, ''), sender, receiver, "at", amount, currency, type, reference, -1,
        len(sightings) > 0, regexp_matches(id, $extension)
    FROM stored
)
SELECT id, sender, receiver, "at", amount, currency, min((type, reference)) AS wording, list(DISTINCT file) AS files,
    min(file) < 0 AS is_stored, bool_or(is_sighting) AS is_sighting,
    row_number() OVER (
        PARTITION BY id ORDER BY bool_or(was_extended), is_stored DESC, "at", amount DESC, sender, receiver, currency
    ) AS nth,
    nth > 1 OR bool_or(was_extended) AS is_extended,
    id || '~' || left(sha1(concat_ws(chr(31), sender, receiver, epoch_us("at"), amount, currency)), 8) AS extended
FROM named
SEMI JOIN (SELECT hash(id) AS short FROM named GROUP BY 1 HAVING count(*) > 1) ON hash(id) = short
GROUP BY id, sender, receiver, "at", amount, currency
QUALIFY count(*) OVER (PARTITION BY id) > 1 OR is_extended
