// Scatter-gather (I5): for a member with three or more payees, the mean number of two-step paths to each other member
// that it reaches in two steps, divided by its degree.
// Walking on from a hub for each of its payers would be quadratic, so members that pay the same hubs form a group.
WITH accounts, payers, payees, [paying IN payers | [payer IN paying WHERE size(payees[payer]) >= 32]] AS hubs_paying
CALL (payees, hubs_paying) {
  UNWIND [m IN range(0, size(payees) - 1) WHERE size(payees[m]) >= 3] AS m
  WITH [payee IN payees[m] WHERE size(payees[payee]) >= 32] AS hubs, collect(m) AS group

  // Whom the hubs reach: the payees of the busiest, which need no listing, and whom the others add.
  CALL (hubs, payees, hubs_paying) {
    UNWIND hubs[1..] AS hub
    UNWIND payees[hub] AS end
    WITH end WHERE NOT hubs[0] IN hubs_paying[end]
    RETURN count(DISTINCT end) AS added
  }
  WITH hubs, group, coalesce(size(payees[hubs[0]]), 0) + added AS ends

  // Whom each member's other payees add.
  UNWIND group AS m
  CALL (m, hubs, payees, hubs_paying) {
    UNWIND [payee IN payees[m] WHERE NOT payee IN hubs] AS payee
    UNWIND payees[payee] AS end
    RETURN count(DISTINCT CASE WHEN none(hub IN hubs_paying[end] WHERE hub IN hubs) THEN end END) AS more_ends,
           count(CASE end WHEN m THEN end END) AS back
  }

  // Paths that lead back to the member do not count.
  WITH m, ends + more_ends AS ends, back + size([hub IN hubs_paying[m] WHERE hub IN hubs]) AS back
  RETURN m, ends - sign(back) AS ends, reduce(paths = -back, payee IN payees[m] | paths + size(payees[payee])) AS paths
}
WITH accounts[m] AS account, size(payers[m]) + size(payees[m]) AS degree, paths, ends WHERE paths > 0
RETURN account, toFloat(paths) / (ends * degree) AS value
