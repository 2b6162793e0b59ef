// Parameters: ids (of links to delete).
UNWIND $ids AS id
MATCH (link:Link {id: id})
DETACH DELETE link
