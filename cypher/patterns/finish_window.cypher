// Record that all of a window's communities are written. Accounts get no copy of unusual flows.
// Parameters: fingerprint, counts.
MATCH (window:NextWindow {fingerprint: $fingerprint})
SET window += $counts, window.copied = window.flows = 'unusual'
