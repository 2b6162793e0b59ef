// Those of some accounts that exist, as lists.
// Parameters: ids. Columns: id, node, since (the epoch second of the row that described the account; 0 where an
// accounts file did), bank, country, residence, name, owner. Text that is absent is empty.
UNWIND $ids AS id
MATCH (a:Account {id: id})
WITH id, id(a) AS node, a {.bank, .country, .residence, .name, .owner, .described_at, .imports} AS known
RETURN collect(id) AS id, collect(node) AS node,
       collect(CASE WHEN known.imports IS NULL THEN coalesce(known.described_at, 0) ELSE 0 END) AS since,
       collect(coalesce(known.bank, '')) AS bank, collect(coalesce(known.country, '')) AS country,
       collect(coalesce(known.residence, '')) AS residence, collect(coalesce(known.name, '')) AS name,
       collect(coalesce(known.owner, '')) AS owner
