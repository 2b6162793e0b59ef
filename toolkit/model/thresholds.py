"""The amount from which a payment must be reported, and what lies just under it."""

from dataclasses import dataclass
from functools import cache
from typing import Any

from moneytrail.errors import InputError
from moneytrail.model.money import Money
from moneytrail.settings import Settings

JUST_UNDER = 0.7  # the share of the threshold from which an amount may have been chosen to stay below it
_USUAL = 10_000.0  # of euros, of dollars, and of a ledger's own unit where nothing is known of it
# Amounts from which cash is commonly reported or its payer identified. They are defaults, not legal advice.
_CUSTOMARY = dict.fromkeys(("", "AUD", "CAD", "EUR", "GBP", "NZD", "USD"), _USUAL) | {
    "AED": 55_000.0,
    "BRL": 50_000.0,
    "CHF": 15_000.0,
    "CNY": 50_000.0,
    "IDR": 500_000_000.0,
    "INR": 1_000_000.0,
    "JPY": 2_000_000.0,
    "KRW": 10_000_000.0,
    "NGN": 5_000_000.0,
    "PHP": 500_000.0,
    "PKR": 2_000_000.0,
    "RUB": 1_000_000.0,
    "VND": 400_000_000.0,
    "ZAR": 50_000.0,
}


@dataclass(frozen=True)
class Threshold:
    value: float  # in the base currency
    stated: Money  # as the rule gives it
    given: bool = True  # by the settings; otherwise each currency has its default

    def amount_in(self, currency: str) -> float | None:
        """The threshold for amounts in this currency, or None if they are compared by their base value."""
        [(own, amount)] = self.stated.parts
        if currency == own:
            return float(amount)
        return None if self.given else default_threshold(currency)

    def stated_for(self, currency: str) -> Money:
        """The threshold that a payment in this currency is held against."""
        return Money.of(amount, currency) if (amount := self.amount_in(currency)) else self.stated

    def share(self, value: Any, amount: Any = None, currency: str | None = None) -> Any:
        """A payment's size as a share of the threshold. Each of `value` and `amount` may be an array.

        Give the amount and its currency where they are known: 9,900 EUR stays under 10,000 EUR at any exchange rate.
        """
        own = None if currency is None else self.amount_in(currency)
        return amount / own if own else value / self.value

    def is_just_under(self, value: Any, amount: Any = None, currency: str | None = None) -> Any:
        share = self.share(value, amount, currency)
        return (share >= JUST_UNDER) & (share < 1)


def reporting_threshold(settings: Settings, base_currency: str) -> Threshold:
    currency = (settings.reporting_currency or base_currency).strip().upper()
    if not base_currency or currency == base_currency.upper():
        currency = base_currency
    amount = settings.reporting_threshold or default_threshold(currency) or _USUAL
    value = amount
    if currency != base_currency:
        own, base = _per_euro(currency), _per_euro(base_currency)
        if not own or not base:
            raise InputError(
                f"There is no exchange rate from {currency}, the reporting_currency, to {base_currency}. "
                f"Give reporting_threshold in {base_currency}, and leave reporting_currency out."
            )
        value = amount / own * base
    return Threshold(
        value, Money.of(amount, currency), bool(settings.reporting_threshold or settings.reporting_currency)
    )


def default_threshold(currency: str) -> float | None:
    """The customary amount, or else 10,000 euros' worth to one digit. None for a currency of unknown worth."""
    if currency in _CUSTOMARY:
        return _CUSTOMARY[currency]
    return float(f"{_USUAL * rate:.0e}") if (rate := _per_euro(currency)) else None


def _per_euro(currency: str) -> float | None:
    """The ECB's last reference rate in the installed history. Nothing is fetched."""
    rates = _reference_rates()
    if currency not in rates.currencies:
        return None
    return float(rates.convert(1, "EUR", currency, rates.bounds[currency].last_date))


@cache
def _reference_rates() -> Any:
    from currency_converter import CurrencyConverter  # type: ignore[import-untyped]

    return CurrencyConverter()
