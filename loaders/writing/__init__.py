"""Writing to the database, proving what was written, and taking it back."""
