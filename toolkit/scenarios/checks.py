"""What was and was not checked: for a customer's page, and for an auditor's table of the risks covered."""

from dataclasses import dataclass

import numpy as np

from moneytrail.scenarios.book.book import Book
from moneytrail.scenarios.scenario import Kind, Limits, Need, Scenario
from moneytrail.scenarios.story import roughly


@dataclass(frozen=True)
class Check:
    scenario: str  # its name in the settings
    typology: str
    risk: str  # what it looks for
    kind: Kind | None  # of the customers whom it judges
    thresholds: str
    why_not: str | None  # None if it ran

    @property
    def ran(self) -> bool:
        return self.why_not is None


def check_of(book: Book, scenario: Scenario, limits: Limits) -> Check:
    lacking = (why for need in scenario.needs if (why := _lacking(book, need)))
    why_not = next(lacking, None) if limits.enabled else "It is switched off in the settings."
    return Check(scenario.name, scenario.typology, scenario.risk, scenario.kind, _in_words(book, limits), why_not)


def _lacking(book: Book, need: Need) -> str | None:
    if need == "customers":
        return None if book.who.known.any() else "It needs a customer file, or one retail bank's own export."
    if need == "opening dates":
        return "No customer file gives an opening date." if np.isnan(book.who.opened).all() else None
    if need == "trades":
        return None if any(book.who.trade) else "No customer file gives an occupation."
    if need == "risk classes":
        return None if any(book.who.risk_class) else "No customer file gives a risk class."
    if need == "cash":
        return None if book.has_cash else "The ledger shows no cash."
    if need == "listed countries" and not book.settings.high_risk_countries:
        return "The setting high_risk_countries names no country."
    return None if len(book.countries) > 1 else "The ledger shows no account in another country."


def _in_words(book: Book, limits: Limits) -> str:
    parts = []
    for name, field in type(limits).model_fields.items():
        value = getattr(limits, name)
        if not field.description or value in (None, []) or (name, value) == ("weight", 1):
            continue
        words = field.description.format(_written(value))
        if "typical monthly incomes" in words:
            words = words.replace("incomes", f"incomes (about {roughly(book, value * book.income)})")
        parts.append(words)
    return "; ".join(parts)


def _written(value: bool | float | str | list[str]) -> str:
    match value:
        case bool():
            return "only" if value else "left out"
        case list():
            return " or ".join(value)
        case str():
            return value
    return f"{value:,.10g}"
