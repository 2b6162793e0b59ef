-- The lines of statements that name no other party, and are the sum of a batch in another file.
-- Parameters: booked (the views of statements), batch and lump (the beginnings of those marks), nobody (that of a
-- stand-in's id), reach (in days).
WITH transfers AS (
    SELECT id, any_value(sender) AS payer, any_value(receiver) AS payee, any_value(amount) AS paid,
        any_value(currency) AS code, any_value(epoch_us("at") // 1000000) AS second, max(payments) AS payments,
        max(rank) > 0 AS is_fresh, bool_or(view IN $booked) AS is_booked, flatten(list(marks)) AS marks,
        list_distinct(flatten(list(imports))) AS imports,
        coalesce(list_distinct(flatten(list(imports) FILTER (rank = 0))), []) AS holders
    FROM seen WHERE len(marks) > 0 OR view IN $booked GROUP BY id
), sides AS (
    SELECT *, unnest([payer, payee]) AS account, unnest([-paid, paid]) AS signed,
        list_distinct(list_filter(marks, lambda mark: starts_with(mark, $batch))) AS batches
    FROM transfers
), by_name AS (
    SELECT name, account, code, list(id ORDER BY id) AS ids, round(fsum(signed), 4) AS net, min(second) AS second,
        bool_or(is_fresh) AS is_fresh, flatten(list(imports)) AS imports
    FROM (SELECT *, unnest(batches) AS name FROM sides) GROUP BY name, account, code, second // 86400
), batches AS (  -- one batch may have several names
    SELECT ids, account, code, net, list(name) AS names, min(second) AS second, bool_or(is_fresh) AS is_fresh,
        any_value(imports) AS imports
    FROM by_name GROUP BY ids, account, code, net
)
SELECT total.id, total.second, total.holders, total.imports || batches.imports, account, paid, code, len(ids),
    list_has_any(list_transform(total.marks, lambda mark: replace(mark, $lump, $batch)), names)
        OR coalesce(payments = len(ids) AND payments > 1, false) AS is_proven
FROM sides AS total JOIN batches USING (account, code)
WHERE is_booked AND total.batches = [] AND (starts_with(payer, $nobody) OR starts_with(payee, $nobody))
    AND round(signed, 4) = net AND abs(total.second - batches.second) <= $reach * 86400
    AND (total.is_fresh OR batches.is_fresh) AND NOT list_has_any(total.imports, batches.imports)
    AND (is_proven OR len(ids) > 1)
QUALIFY row_number() OVER (
    PARTITION BY ids, account ORDER BY is_proven DESC, abs(total.second - batches.second), total.id
) = 1
