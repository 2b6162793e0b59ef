"""The records of the domain. They know no database, and every other package may import them."""
