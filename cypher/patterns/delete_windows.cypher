// Delete the windows that no reader sees, with their communities, in batches and the window last.
// Parameters: flows (which kinds), keep (the fingerprints of those to spare if they were written whole).
MATCH (window:OldWindow|NextWindow)
WHERE window.flows IN $flows AND (window:OldWindow OR window.communities IS NULL OR NOT window.fingerprint IN $keep)
WITH window, window.fingerprint AS fingerprint, CASE window.flows WHEN 'unusual' THEN 'U' ELSE 'C' END + window.id AS prefix
CALL (window, fingerprint, prefix) {
  MATCH (community:Community|UnusualCommunity)
  WHERE community.id STARTS WITH prefix AND community.fingerprint = fingerprint
  RETURN community AS node
  UNION ALL
  RETURN window AS node
}
CALL (node) { DETACH DELETE node } IN TRANSACTIONS OF 5000 ROWS
