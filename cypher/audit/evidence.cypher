// The evidence of some entries. It is read apart: after one long text, Neo4j reads each list in that query slowly.
// Parameters: nodes. Columns: node, evidence.
UNWIND $nodes AS node
MATCH (entry)
WHERE elementId(entry) = node AND entry.evidence IS NOT NULL
RETURN node, entry.evidence AS evidence
