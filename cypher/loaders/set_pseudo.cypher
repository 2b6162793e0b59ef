// Mark and unmark pseudo-accounts, and remember which the user named.
// Parameters: mark, clear, named.
MATCH (workspace:Workspace)
SET workspace.pseudo_accounts = $named
WITH workspace
UNWIND $mark + $clear AS id
MATCH (a:Account {id: id})
SET a.pseudo = CASE WHEN id IN $mark THEN true END
