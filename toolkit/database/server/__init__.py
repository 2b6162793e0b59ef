"""The local server: a real Neo4j with GDS and Browser, fetched once a machine and run in a workspace's folder."""
