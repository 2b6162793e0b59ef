// The accounts of some alerts. Parameters: ids.
// Columns: alert, account, role, name, owner, bank, country, risk, and those that toolkit/queue/profiles.py describes.
UNWIND $ids AS id
MATCH (:Alert {id: id})-[i:INVOLVES]->(a:Account)
RETURN id AS alert, a.id AS account, i.role AS role, a.name AS name, a.owner AS owner, a.bank AS bank,
       a.country AS country, coalesce(a.risk, 0.0) AS risk, i.days AS days, i.transfers AS transfers, i.moved AS moved,
       i.usual AS usual, i.peers AS peers, i.earlier_transfers AS earlier_transfers, i.outsider AS outsider
