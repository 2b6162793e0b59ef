"""The first paper's experiment, as published."""
