"""One alert, case, community, account or transfer in full, as `show`, the pages and the desk give it."""
