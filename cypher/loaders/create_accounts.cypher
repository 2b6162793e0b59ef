// Create accounts from parallel lists.
// Parameters: id, pseudo, bank, country, residence, name, owner, since. Columns: id, node.
UNWIND range(0, size($id) - 1) AS i
CREATE (a:Account {
  id: $id[i], pseudo: $pseudo[i], bank: $bank[i], country: $country[i], residence: $residence[i], name: $name[i],
  owner: $owner[i], described_at: $since[i]
})
RETURN collect($id[i]) AS id, collect(id(a)) AS node
