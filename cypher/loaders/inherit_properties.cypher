// Before an account is joined with another, give that one what only it has. What an accounts file said of it holds.
// Parameters: pairs (the id that goes, and the id that stays).
UNWIND $pairs AS pair
CALL (pair) {
  MATCH (old:Account {id: pair[0]})
  MERGE (new:Account {id: pair[1]})
  WITH old, new, properties(new) AS kept, CASE WHEN old.imports IS NULL THEN new ELSE old END AS described
  WITH *, described {.name, .owner, .residence} AS said
  SET new += old {.*, id: pair[1]}, new += kept
  SET new.name = coalesce(said.name, new.name), new.owner = coalesce(said.owner, new.owner),
      new.residence = coalesce(said.residence, new.residence), new.former_ids = kept.former_ids,
      new.imports = nullIf(coalesce(kept.imports, []) +
        [number IN coalesce(old.imports, []) WHERE NOT number IN coalesce(kept.imports, [])], [])
  REMOVE old.imports
} IN TRANSACTIONS OF 10000 ROWS
