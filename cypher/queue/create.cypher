// Store the queue. The accounts of a ring get the label Flagged.
// Parameters: alerts, maps of `members` (maps of account and the properties of its INVOLVES) and `facts`:
//   id, aliases (other ids that now lead here), rank, score, signals and parts (the score by signal), typology, reason,
//   subject (only for a bank's or a country's shift), start, end, accounts and roles, transfers (the evidence's ids, in
//   time order) and keys (where they lay at this run), amount (the money counted once) and turnover (both in
//   `currency`, the base), totals (the turnover in its original currencies, as text), status, reopened,
//   detected (false for a decided alert that the ledger and settings no longer raise), first_raised and first_run,
//   change ('new' or 'grown' since the ledger last changed; else absent), added (transfers gained since then),
//   version (its AlertVersion's number), communities (ids) and context (sentences on them and on rank shifts).
UNWIND $alerts AS given
CREATE (alert:Alert)
SET alert = given.facts
WITH alert, given
UNWIND given.members AS member
MATCH (account:Account {id: member.account})
CREATE (alert)-[involves:INVOLVES]->(account)
SET involves = member.facts
WITH alert, account WHERE alert.detected AND alert.subject IS NULL
SET account:Flagged
