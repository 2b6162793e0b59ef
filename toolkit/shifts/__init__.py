"""Rank shifts: the accounts, banks or countries whose place in the network changed from one period to the next."""

from moneytrail.shifts.store import stage, stored

__all__ = ["stage", "stored"]
