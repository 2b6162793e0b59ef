// Transfers by their own ids. It needs the index of create_id_index.cypher.
// Parameters: ids. Columns: keys.
UNWIND $ids AS id
MATCH ()-[t:TRANSFER {id: id}]->()
USING INDEX t:TRANSFER(id)
RETURN collect(id(t)) AS keys
