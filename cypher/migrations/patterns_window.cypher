// Bring a window to format 2, after its communities. One without a fingerprint was half written, and is retired.
// Parameters: window (its id).
MATCH (window:Window {id: $window})
WITH window, window.fingerprint IS NULL AS half_written
SET window += {flows: 'all', fingerprint: 'format-1-' + $window, copied: true, hits_converged: null}
WITH window WHERE half_written
REMOVE window:Window
SET window:OldWindow
