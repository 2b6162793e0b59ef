"""A load's rows in a scratch DuckDB, where they are checked before anything is written."""
