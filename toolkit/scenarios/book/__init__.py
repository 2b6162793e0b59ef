"""The customers' statements as arrays, with what is ordinary in them: all that a scenario reads."""
