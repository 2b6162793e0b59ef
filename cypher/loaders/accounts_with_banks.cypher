// The accounts whose id is a bank and a number. Columns: ids.
MATCH (a:Account)
WHERE a.id CONTAINS '/' AND a.id STARTS WITH replace(replace(a.bank, '%', '%25'), '/', '%2F') + '/'
RETURN collect(a.id) AS ids
