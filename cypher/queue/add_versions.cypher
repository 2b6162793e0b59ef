// Add to the register what alerts say now, where that is not what they said last. It is never changed or rebuilt.
// Parameters: run (its id), revision (the ledger's), at, and versions: maps of number (unique, rising), alert (its id),
// subject (of a bank's or a country's shift; else absent), typology, reason, start, end, amount, turnover, currency,
// totals, accounts, roles and transfers, all as on an Alert.
UNWIND $versions AS given
CREATE (version:AlertVersion {run: $run, revision: $revision, at: $at})
SET version += given
