-- For each day on which a stored transfer could be one of the lines, the senders and receivers to look for.
-- Parameters: zone, first and last (of the ledger), sighted (the days near statements and messages), reach (in days),
-- debit and credit (those views).
WITH own AS (
    -- A statement's other party may be worded differently, so its lines are sought by their own account.
    SELECT DISTINCT timezone($zone, "at"::TIMESTAMPTZ)::DATE AS own_day, view NOT NULL AS is_sighting,
        unnest(CASE WHEN view IS NULL OR view = $debit THEN [(sender, true)]
            WHEN view = $credit THEN [(receiver, false)] ELSE [(sender, true), (receiver, false)] END) AS party
    FROM fresh WHERE "at" BETWEEN $first AND $last
), spelt AS (
    SELECT own_day, is_sighting, party[1] AS account, party[2] AS pays FROM own
), days AS (
    SELECT *, own_day + unnest(
        if(is_sighting OR own_day IN (SELECT unnest($sighted::DATE[])), range(-$reach, $reach + 1), [0])
    )::INTEGER AS day
    FROM (FROM spelt UNION ALL SELECT own_day, is_sighting, alias, pays FROM spelt JOIN aliases USING (account))
)
SELECT day, coalesce(list(DISTINCT account) FILTER (pays), []) AS senders,
    coalesce(list(DISTINCT account) FILTER (NOT pays), []) AS receivers
FROM days GROUP BY day
