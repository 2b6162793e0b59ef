// Every node that is, or passes for, an entry of the audit log, without its evidence.
// Columns: node, labels, entry (pairs of a property and its value).
MATCH (entry:Entry|Decision|Suppression|CaseEvent)
RETURN elementId(entry) AS node, labels(entry) AS labels,
       [key IN keys(entry) WHERE key <> 'evidence' | [key, entry[key]]] AS entry
