"""The stored accounts and transfers, and the one way to read each."""

from moneytrail.ledger.arrays import Ledger

__all__ = ["Ledger"]
