-- The identical rows of two files, where one file ends at the moment at which the other begins.
-- Rows with an id or a reference of their own need no judging. Parameters: views; entry, balance and named (kinds
-- of marks).
WITH edges AS (
    SELECT near.*, name, first, last, count(*) OVER (PARTITION BY number, rank, "at") AS at_edge,
        list_filter(marks, lambda mark: split_part(mark, ':', 1) = $entry) AS entries,
        list_filter(marks, lambda mark: split_part(mark, ':', 1) = $balance) AS balances,
        list_transform(marks, lambda mark: split_part(mark, ':', 1)) AS kinds
    FROM near JOIN sources USING (number, rank)
    WHERE date_trunc('second', "at") IN (first, last)
)
SELECT mine.number, other.name, mine."at", list(DISTINCT mine.place),
    count(DISTINCT (mine.look, mine.sender, mine.receiver, mine.reference)) AS different,
    least(any_value(mine.at_edge), any_value(other.at_edge)) AS at_edge,
    bool_and(mine.has_clock OR mine.reference NOT NULL) AS are_telling,
    bool_and(mine.entries <> [] AND other.entries <> []) AS have_entries,
    bool_or(list_has_any(mine.entries, other.entries)) AS share_entries,
    bool_and(mine.balances <> [] AND other.balances <> [] AND NOT list_has_any(mine.balances, other.balances))
        AS balances_differ,
    greatest(any_value(mine.at_edge), any_value(other.at_edge)) = count(DISTINCT mine.place) AS are_alone
FROM edges AS mine
JOIN edges AS other
    ON mine.look = other.look AND mine.key = other.key AND mine.rank > other.rank AND mine.number <> other.number
WHERE (mine.first = other.last OR mine.last = other.first)
    AND mine.own_id IS NULL AND NOT list_has_any(mine.kinds, $named)
    -- A sighting outlives its import, and then seems to be another's.
    AND len(other.imports) >= len(list_filter(other.kinds, lambda kind: list_contains($views, kind)))
GROUP BY mine.number, other.number, other.name, mine."at"
ORDER BY 1, 2
