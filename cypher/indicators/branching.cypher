// Branching (I4): of a member's payees, if it has two or more, the share that each pay exactly two others.
UNWIND range(0, size(accounts) - 1) AS m
WITH accounts[m] AS account, size(payees[m]) AS paid,
     size([payee IN payees[m] WHERE size(payees[payee]) = 2]) AS splitting
WHERE paid >= 2 AND splitting > 0
RETURN account, toFloat(splitting) / paid AS value
