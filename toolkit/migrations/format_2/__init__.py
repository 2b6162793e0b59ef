"""From format 1 to 2. Each module is one step, with a function `migrate` that can be repeated after a kill."""
