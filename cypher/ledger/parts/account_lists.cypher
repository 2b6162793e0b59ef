// Each account a, as lists, which travel far faster than rows.
WITH id(a) AS node, a.id AS id, [a.pseudo, a.bank, a.country, a.owner, a.name] AS facts
RETURN collect(node) AS nodes,
       collect(id) AS ids,
       collect(CASE WHEN any(fact IN facts WHERE fact IS NOT NULL) THEN [node] + facts END) AS described
