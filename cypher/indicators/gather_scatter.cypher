// Gather-scatter (I6): how evenly a member is paid by, and pays, three or more others.
UNWIND range(0, size(accounts) - 1) AS m
WITH accounts[m] AS account, size(payers[m]) AS gathered, size(payees[m]) AS scattered
WHERE gathered >= 3 AND scattered >= 3
RETURN account, 1 - toFloat(abs(scattered - gathered)) / (scattered + gathered) AS value
