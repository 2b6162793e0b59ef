// Store what an accounts file says, creating the accounts that have no transfers yet.
// Parameters: ids, facts (a map each), number (of the import), pseudo (the pattern of obvious pseudo-accounts).
UNWIND range(0, size($ids) - 1) AS i
MERGE (a:Account {id: $ids[i]})
ON CREATE SET a.pseudo = CASE WHEN $ids[i] =~ $pseudo THEN true END
SET a += $facts[i], a.imports = [number IN coalesce(a.imports, []) WHERE number <> $number] + $number
