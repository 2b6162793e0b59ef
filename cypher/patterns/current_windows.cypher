// The last whole run's windows, of both kinds of flows, oldest first. Columns: window (its properties).
MATCH (window:Window|UnusualWindow)
RETURN properties(window) AS window ORDER BY window.start, window.flows
