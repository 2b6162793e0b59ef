// Move the transfers of some accounts to the accounts that their files' ids now stand for. It commits in batches.
// Parameters: accounts, aliases (id -> account), pseudo (the pattern of obvious pseudo-accounts).
UNWIND $accounts AS account
MATCH (:Account {id: account})-[t:TRANSFER]-()
WITH DISTINCT t
WITH t, startNode(t) AS sender, endNode(t) AS receiver
WITH t, sender, receiver, coalesce(t.sender_as, sender.id) AS given_sender,
     coalesce(t.receiver_as, receiver.id) AS given_receiver
WITH *, coalesce($aliases[given_sender], given_sender) AS sender_id,
     coalesce($aliases[given_receiver], given_receiver) AS receiver_id
WHERE sender_id <> sender.id OR receiver_id <> receiver.id
CALL (*) {
  MERGE (new_sender:Account {id: sender_id})
  ON CREATE SET new_sender += sender {.bank, .country, .residence, .name, .owner, .described_at},
                new_sender.pseudo = CASE WHEN sender_id =~ $pseudo THEN true END
  MERGE (new_receiver:Account {id: receiver_id})
  ON CREATE SET new_receiver += receiver {.bank, .country, .residence, .name, .owner, .described_at},
                new_receiver.pseudo = CASE WHEN receiver_id =~ $pseudo THEN true END
  CREATE (new_sender)-[moved:TRANSFER]->(new_receiver)
  SET moved = properties(t), moved.sender_as = nullIf(given_sender, sender_id),
      moved.receiver_as = nullIf(given_receiver, receiver_id)
  DELETE t
} IN TRANSACTIONS OF 10000 ROWS
