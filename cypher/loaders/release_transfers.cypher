// Take an import off its transfers, and delete those that no other import holds. It commits in batches.
// Parameters: number, start, end (epoch seconds).
MATCH ()-[t:TRANSFER]->()
USING INDEX SEEK t:TRANSFER(at)
WHERE t.at >= datetime({epochSeconds: $start}) AND t.at < datetime({epochSeconds: $end}) AND $number IN t.imports
CALL (t) {
  WITH t, [number IN t.imports WHERE number <> $number] AS others
  FOREACH (_ IN CASE WHEN others <> [] THEN [1] ELSE [] END | SET t.imports = others)
  FOREACH (_ IN CASE WHEN others = [] THEN [1] ELSE [] END | DELETE t)
} IN TRANSACTIONS OF 20000 ROWS
