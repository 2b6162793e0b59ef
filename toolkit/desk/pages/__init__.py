"""A blueprint for each page. A view reads its arguments, calls a verb or reads a view, and names a template."""
