// Mark windows as not whole, before their communities are deleted.
// Parameters: ids.
MATCH (window:Window) WHERE window.id IN $ids
REMOVE window.fingerprint
