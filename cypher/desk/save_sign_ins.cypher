// Store the names and roles of the desk's sign-ins. No password, and no hash of one, is in the graph.
// Parameters: people (maps of name, role and disabled).
UNWIND $people AS person
MERGE (signIn:SignIn {name: person.name})
SET signIn += person
