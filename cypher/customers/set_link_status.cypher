// Parameters: id (of a link), status (confirmed or undone).
MATCH (link:Link {id: $id})
SET link.status = $status, link.digest = null
