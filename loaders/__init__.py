"""Loading: a reader for each format gives a table of text, which is normalised, checked, written and reconciled."""

from moneytrail.loaders.errors import LoadError, UnclearError

__all__ = ["LoadError", "UnclearError"]
