"""From what a user names to tables of text."""
