// Let ids lead to accounts, or no longer.
// Parameters: changes (a former id, the account's id, and whether it is to lead there).
UNWIND $changes AS change
CALL (change) {
  MATCH (a:Account {id: change[1]})
  WITH a, [id IN coalesce(a.former_ids, []) WHERE id <> change[0]] AS others
  SET a.former_ids = nullIf(CASE WHEN change[2] THEN others + change[0] ELSE others END, [])
} IN TRANSACTIONS OF 10000 ROWS
