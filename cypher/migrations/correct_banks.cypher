// Correct accounts' banks and countries.
// Parameters: accounts (for each: id, bank, country, and a residence for one that has none).
UNWIND $accounts AS account
CALL (account) {
  MATCH (a:Account {id: account[0]})
  SET a.bank = account[1], a.country = account[2], a.residence = coalesce(a.residence, account[3])
} IN TRANSACTIONS OF 10000 ROWS
