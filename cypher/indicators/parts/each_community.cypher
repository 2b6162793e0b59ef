// For each community and indicator, the highest value and all who have it. The definitions go in the place of the dots.
// Parameters: largest_in_degree, largest_out_degree (the window's).
// Columns: communities, indicators, values, holders (lists with an item for each value above 0).
WITH community AS number, accounts, payers, payees,
     {largest_in_degree: $largest_in_degree, largest_out_degree: $largest_out_degree} AS community
CALL (community, accounts, payers, payees) {
...
}
WITH number, indicator, value, collect(account) AS holders ORDER BY value DESC
WITH number, indicator, max(value) AS value, head(collect(holders)) AS holders
RETURN collect(number) AS communities, collect(indicator) AS indicators, collect(value) AS values,
       collect(holders) AS holders
