// Give the suspects the label Flagged, and take it off all others. Parameters: accounts (ids).
MATCH (account:Flagged)
WITH account, account.id AS id, account.id IN $accounts AS stays
FOREACH (_ IN CASE WHEN NOT stays THEN [1] END | REMOVE account:Flagged)
WITH collect(id) AS flagged
UNWIND $accounts AS id
WITH id WHERE NOT id IN flagged
MATCH (account:Account {id: id})
SET account:Flagged
