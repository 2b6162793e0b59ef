// Collusion (I3): a member's partners are the others that pay two or more of its payees. Its value is the mean share
// of its payees that a partner pays.
// Listing all pairs of a hub's payers would be quadratic, so members that pay the same hubs are counted as a group.
WITH accounts, payers, payees, [paid IN payees | [payee IN paid WHERE size(payers[payee]) >= 32]] AS hubs_paid_by
CALL (payers, payees, hubs_paid_by) {
  // Twins pay the same two members and no more, so they have 1, the highest value. Then no one else is tried.
  CALL (payees) {
    UNWIND [m IN range(0, size(payees) - 1) WHERE size(payees[m]) = 2] AS m
    WITH payees[m] AS paid, collect(m) AS alike WHERE size(alike) >= 2
    UNWIND alike AS m
    RETURN collect(m) AS twins
  }
  UNWIND CASE WHEN twins <> [] THEN twins ELSE [m IN range(0, size(payees) - 1) WHERE size(payees[m]) >= 2] END AS m
  WITH hubs_paid_by[m] AS hubs, collect(m) AS group

  // Partners through hubs alone. Each pays some hub besides the busiest, so that one's payers are never listed.
  CALL (hubs, payers, hubs_paid_by) {
    UNWIND hubs[1..] AS hub
    UNWIND payers[hub] AS other
    WITH other, count(*) AS common
    WITH common + CASE WHEN hubs[0] IN hubs_paid_by[other] THEN 1 ELSE 0 END AS common WHERE common >= 2
    RETURN count(*) AS partners, sum(common) AS shared
  }

  // What each member's other payees add.
  UNWIND group AS m
  CALL (m, hubs, payers, payees, hubs_paid_by) {
    UNWIND [payee IN payees[m] WHERE NOT payee IN hubs] AS payee
    UNWIND payers[payee] AS other
    WITH other, count(*) AS common
    WITH common, size([hub IN hubs_paid_by[other] WHERE hub IN hubs]) AS common_hubs
    WHERE common + common_hubs >= 2
    RETURN sum(CASE WHEN common_hubs < 2 THEN 1 ELSE 0 END) AS more_partners,
           sum(CASE WHEN common_hubs < 2 THEN common + common_hubs ELSE common END) AS more_shared
  }

  // The member was counted too, sharing all of its payees with itself.
  RETURN m, partners + more_partners - 1 AS partners, shared + more_shared - size(payees[m]) AS shared
}
WITH accounts[m] AS account, size(payees[m]) AS paid, partners, shared WHERE partners > 0
RETURN account, toFloat(shared) / (partners * paid) AS value
