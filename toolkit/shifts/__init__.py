"""Rank shifts: the accounts, banks or countries whose place in the network changed from one period to the next."""

from moneytrail.shifts.store import analyse, stage, stored

__all__ = ["analyse", "stage", "stored"]
