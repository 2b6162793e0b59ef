// Record that all of a window's communities are written. Parameters: fingerprint, counts.
MATCH (window:NextWindow {fingerprint: $fingerprint})
SET window += $counts
