// The ledger's banks, those with most accounts first. Columns: bank.
MATCH (account:Account)
WHERE account.bank IS NOT NULL
WITH account.bank AS bank, count(*) AS accounts
RETURN bank ORDER BY accounts DESC, bank
