"""One queue: findings become alerts with lasting ids, accounts and transfers get a risk, and labels can refine both."""

from moneytrail.alerts.inputs import basis, check

__all__ = ["basis", "check"]
