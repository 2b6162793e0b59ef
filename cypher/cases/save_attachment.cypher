// Store a file that a case holds, once however many do. Parameters: sha256, content (bytes).
MERGE (file:Attachment {sha256: $sha256})
SET file.content = $content
