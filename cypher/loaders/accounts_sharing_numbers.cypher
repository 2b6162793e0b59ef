// The ids of the accounts whose number is wanted, or is stored both with a bank and in some other way.
// Parameters: numbers. Columns: banked, bare (ids with and without a bank).
MATCH (a:Account)
WHERE a.id CONTAINS '/'
WITH a, split(a.id, '/')[0] AS bank
WHERE bank = replace(replace(a.bank, '%', '%25'), '/', '%2F')
WITH substring(a.id, size(bank) + 1) AS number, collect(a.id) AS ids
WITH number, ids, EXISTS { (:Account {id: number}) } AS is_bare
WHERE is_bare OR size(ids) > 1 OR number IN $numbers
UNWIND ids AS id
RETURN collect(id) AS banked, collect(DISTINCT CASE WHEN is_bare THEN number END) AS bare
