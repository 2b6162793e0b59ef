// Transfers by their reference. It reads every transfer of the range: an index would slow each load.
// Parameters: text, pattern (or null, to take the text as it is), start and end (exclusive; either may be null), most.
// Columns: keys.
MATCH ()-[t:TRANSFER]->()
WHERE t.at >= coalesce($start, datetime({year: 1})) AND t.at < coalesce($end, datetime({year: 9999}))
  AND CASE WHEN $pattern IS NULL THEN t.reference CONTAINS $text ELSE t.reference =~ $pattern END
WITH t LIMIT $most
RETURN collect(id(t)) AS keys
