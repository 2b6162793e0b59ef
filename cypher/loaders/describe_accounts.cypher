// Store what the ledger's rows say of existing accounts. A null changes nothing.
// Parameters, as parallel lists: node, bank, country, residence, name, owner, since.
UNWIND range(0, size($node) - 1) AS i
MATCH (a:Account)
WHERE id(a) = $node[i]
SET a.bank = coalesce($bank[i], a.bank), a.country = coalesce($country[i], a.country),
    a.residence = coalesce($residence[i], a.residence), a.name = coalesce($name[i], a.name),
    a.owner = coalesce($owner[i], a.owner), a.described_at = $since[i]
