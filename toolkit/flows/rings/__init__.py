"""Suspect transfers joined into rings, named and put into words."""
