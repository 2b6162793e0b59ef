// Who can sign in to the desk and do more there than read. Columns: name.
MATCH (person:SignIn)
WHERE NOT coalesce(person.disabled, false) AND coalesce(person.role, '') <> 'auditor'
RETURN person.name AS name ORDER BY name
