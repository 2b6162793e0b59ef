"""Amounts as people read them: summed exactly, and never across currencies."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from decimal import Decimal


def exact_sums(payments: Iterable[tuple[float, str]]) -> dict[str, Decimal]:
    """The total of each currency among (amount, currency) pairs. A stored amount's shortest text is its exact value."""
    totals: dict[str, Decimal] = defaultdict(Decimal)
    for amount, currency in payments:
        totals[currency] += Decimal(str(amount))
    return dict(sorted(totals.items()))


def money(totals: Mapping[str, Decimal]) -> str:
    """For example "1,200 EUR + 35.50 USD". Nothing is rounded."""

    def written(total: Decimal) -> str:
        decimals = max(-int(total.normalize().as_tuple().exponent), 0)
        return f"{total:,.{decimals and max(decimals, 2)}f}"

    return " + ".join(f"{written(total)} {currency}".strip() for currency, total in totals.items()) or "0"
