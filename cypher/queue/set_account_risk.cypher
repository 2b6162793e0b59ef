// Give accounts their risk and the signal behind it. Null takes them off: an account without a risk has risk 0.
// Parameters: accounts (nodes), risks, signals.
UNWIND range(0, size($accounts) - 1) AS i
MATCH (account) WHERE id(account) = $accounts[i]
SET account += {risk: $risks[i], risk_signal: $signals[i]}
