"""The hash-chained log of all that people did, and who they are."""
