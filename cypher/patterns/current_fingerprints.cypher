// Of the last whole run's windows, of both kinds of flows. Columns: fingerprints.
MATCH (window:Window|UnusualWindow)
WITH window ORDER BY window.fingerprint
RETURN collect(window.fingerprint) AS fingerprints
