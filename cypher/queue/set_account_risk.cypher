// Give accounts their risk and the signal behind it, and take both from the rest. An account without one has risk 0.
// Parameters: accounts (ids), risks, signals.
MATCH (account:Account)
WHERE account.risk IS NOT NULL AND NOT account.id IN $accounts
REMOVE account.risk, account.risk_signal
WITH count(*) AS cleared
UNWIND range(0, size($accounts) - 1) AS i
MATCH (account:Account {id: $accounts[i]})
SET account.risk = $risks[i], account.risk_signal = $signals[i]
