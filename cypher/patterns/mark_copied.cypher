// Record that the accounts whose latest window this is have their copies of its results. Parameters: fingerprint.
MATCH (window:Window|UnusualWindow|NextWindow {fingerprint: $fingerprint})
SET window.copied = true
