"""A case's narrative: drafted from what the case holds, edited by its analyst, and fixed by its approval."""
