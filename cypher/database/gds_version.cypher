// The version of Graph Data Science. It fails where GDS is missing, or may not run. Columns: version.
CALL gds.graph.exists('moneytrail') YIELD exists
RETURN gds.version() AS version
