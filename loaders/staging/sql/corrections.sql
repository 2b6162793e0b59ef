-- The new versions of an id that differ from another in only one of amount, time and parties.
-- Parameters: reach (in days).
SELECT one.* FROM versions AS one
SEMI JOIN versions AS other
    ON one.id = other.id AND one.sender = other.sender AND one.receiver = other.receiver AND one.nth <> other.nth
    -- A payment and its fee differ in their wording too. Next month's rent is further away.
    AND if(one."at" = other."at", one.wording IS NOT DISTINCT FROM other.wording,
        one.amount = other.amount AND abs(epoch(one."at" - other."at")) <= $reach * 86400)
WHERE NOT is_stored
UNION
SELECT one.* FROM versions AS one
SEMI JOIN versions AS other
    ON one.id = other.id AND one."at" = other."at" AND one.amount = other.amount
    AND list_has_any([one.sender, one.receiver], [other.sender, other.receiver])
    -- Within a file it is a batch's id, and each statement has ids of its own.
    AND NOT (list_has_any(one.files, other.files) OR one.is_sighting OR other.is_sighting)
WHERE NOT is_stored
