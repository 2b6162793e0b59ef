// Sink (I2): a member that pays two or more others. It has 1 if it has the window's
// largest out-degree, and a tenth less for each halving (a twentieth where the largest is 2,048 or more).
UNWIND range(0, size(accounts) - 1) AS m
WITH accounts[m] AS account, size(payees[m]) AS degree, community.largest_out_degree AS largest
WHERE degree >= 2
WITH account, 1 - log(toFloat(largest) / degree) / log(2) / CASE WHEN largest < 2048 THEN 10 ELSE 20 END AS value
WHERE value > 0
RETURN account, value
