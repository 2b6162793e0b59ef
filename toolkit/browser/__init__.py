"""What Neo4j Browser and Bloom need to show the graph. Both get the queries in cypher/browser/."""
