// An account's customer. Parameters: account. Columns: id.
MATCH (:Account {id: $account})<-[:OWNS]-(customer:Customer)
RETURN customer.id AS id
