"""The amount from which a payment must be reported, and what lies just under it."""

from dataclasses import dataclass
from typing import Any

from moneytrail.model.money import Money
from moneytrail.settings import Settings

JUST_UNDER = 0.7  # the share of the threshold from which an amount may have been chosen to stay below it


@dataclass(frozen=True)
class Threshold:
    value: float  # in the base currency
    stated: Money  # as the rule gives it

    def is_just_under(self, value: Any) -> Any:
        """For a value in the base currency, or an array of them."""
        return (value >= JUST_UNDER * self.value) & (value < self.value)


def reporting_threshold(settings: Settings, base_currency: str) -> Threshold:
    amount = settings.reporting_threshold or 10_000
    return Threshold(amount, Money.of(amount, base_currency))
