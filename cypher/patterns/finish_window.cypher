// Record that a window is whole. Parameters: window (its id), facts (its fingerprint and counts).
MATCH (window:Window {id: $window})
SET window += $facts
