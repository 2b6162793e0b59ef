// How the stored marks differ from the pseudo-accounts that the user names.
// Parameters: named, before (those named last time), obvious (a pattern). Columns: existing, to_mark, to_clear.
UNWIND $named + $before AS id
MATCH (a:Account {id: id})
RETURN collect(id) AS existing,
       collect(CASE WHEN id IN $named AND a.pseudo IS NULL THEN id END) AS to_mark,
       collect(CASE WHEN NOT id IN $named AND NOT id =~ $obvious THEN id END) AS to_clear
