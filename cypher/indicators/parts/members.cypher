// Number the members from 0, the busiest first. For member m, accounts[m] is its id, payers[m] the members that pay
// it, and payees[m] those that it pays.
UNWIND [[payer, null, payee], [payee, payer, null]] AS side
WITH community, side[0] AS account, collect(side[1]) AS payers, collect(side[2]) AS payees
ORDER BY size(payers) + size(payees) DESC, account
WITH community, collect({payers: payers, payees: payees}) AS members
UNWIND range(0, size(members) - 1) AS m
UNWIND [payer IN members[m].payers | [payer, null, m]] + [payee IN members[m].payees | [payee, m, null]] AS side
WITH community, side[0] AS account, collect(side[1]) AS payers, collect(side[2]) AS payees
ORDER BY size(payers) + size(payees) DESC, account
WITH community, collect(account) AS accounts, collect(payers) AS payers, collect(payees) AS payees
