// Accounts by name or owner. Parameters: query (for Lucene), most. Columns: ids.
CALL db.index.fulltext.queryNodes('account_text', $query) YIELD node
WITH node LIMIT $most
RETURN collect(node.id) AS ids
