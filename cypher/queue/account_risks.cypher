// The accounts that have a risk. Columns: accounts (nodes), risks, signals ('' for none).
MATCH (account:Account)
WHERE account.risk IS NOT NULL
RETURN collect(id(account)) AS accounts, collect(account.risk) AS risks,
       collect(coalesce(account.risk_signal, '')) AS signals
