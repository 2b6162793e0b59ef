// Totals that change when a file of transfers says something new of a customer's account.
// Columns: totals.
MATCH (a:Account)
WHERE a.pseudo IS NULL AND (a.imports IS NOT NULL OR a.owner IS NOT NULL OR a.residence IS NOT NULL)
RETURN [count(*), sum(size(a.owner)), sum(size(a.name)), count(a.residence),
        sum(CASE WHEN a.imports IS NULL THEN a.described_at END)] AS totals
