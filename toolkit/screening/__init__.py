"""Screening names against watchlists: parse, find candidates by their words, score each pair, and raise findings."""
