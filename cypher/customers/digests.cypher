// Every customer's id, and the digest of what is stored of them, as parallel lists. It is 0 for one without accounts.
// Columns: ids, digests.
MATCH (customer:Customer)
RETURN collect(customer.id) AS ids, collect(customer.digest) AS digests
