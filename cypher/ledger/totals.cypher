// Count and sum the transfers of a stretch of time, exactly. An amount is a float, which holds 15 digits, so it is
// summed as two integers: its whole part, and its fraction rounded to the decimals that it really has.
// Parameters: start, end (epoch seconds). Columns: imports, currency, transfers, whole, fraction (in 1e-8).
MATCH ()-[t:TRANSFER]->()
USING INDEX SEEK t:TRANSFER(at)
WHERE t.at >= datetime({epochSeconds: $start}) AND t.at < datetime({epochSeconds: $end})
WITH t, t.amount AS amount
WITH t, amount, toInteger(amount) AS whole,
     CASE WHEN amount < 1e7 THEN 100000000 WHEN amount < 1e9 THEN 1000000 WHEN amount < 1e11 THEN 10000
     ELSE 100 END AS scale
WITH t.imports AS imports, t.currency AS currency, count(*) AS transfers, sum(whole) AS whole,
     sum(toInteger((amount - whole) * scale + 0.5) * (100000000 / scale)) AS fraction
RETURN coalesce(imports, [0]) AS imports, coalesce(currency, '') AS currency, transfers, whole, fraction
