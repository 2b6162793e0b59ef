// A file that a case holds. Parameters: sha256. Columns: content (bytes).
MATCH (file:Attachment {sha256: $sha256})
RETURN file.content AS content
