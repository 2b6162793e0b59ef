// The alerts and accounts on which a second person was asked, and has not answered. Columns: about (ids).
WITH COLLECT { MATCH (review:Entry {kind: 'review'}) RETURN review.reviews } AS answered
MATCH (ruling:Decision|Suppression {check: 'awaited'})
WHERE NOT ruling.number IN answered
RETURN collect(DISTINCT ruling.about) AS about
