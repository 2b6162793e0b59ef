// The analysed windows. One that is being written has no fingerprint.
// Columns: id, fingerprint, start, end, and facts (all its properties, with the count of each label).
MATCH (window:Window)
RETURN window.id AS id, window.fingerprint AS fingerprint, window.start AS start, window.end AS end,
       properties(window) AS facts
ORDER BY start
