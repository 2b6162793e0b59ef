"""What the templates of alerts and accounts call, in the written pages and in the desk."""

import re
from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from datetime import datetime
from typing import Any
from zoneinfo import ZoneInfo

from moneytrail.model.accounts import Account
from moneytrail.model.time_range import last_day
from moneytrail.model.transfers import Transfer
from moneytrail.reports import alert_figures
from moneytrail.reports.drawing import LONGEST_ID
from moneytrail.settings import Settings

OPENING = 200  # letters of a reason that are shown at once, and on to the end of that sentence
_PARTICULARS = {
    "occupation": "{}",
    "date_of_birth": "born {:.10}",
    "opening_date": "opened {:.10}",
    "risk_class": "risk class {}",
    "expected_monthly_turnover": "declares {} a month",
}


def helpers(settings: Settings) -> dict[str, Any]:
    zone = ZoneInfo(settings.timezone)

    def when(at: datetime, form: str = "%Y-%m-%d") -> str:
        return at.astimezone(zone).strftime(form)

    return {
        "when": when,
        "last_day": lambda end: last_day(end, settings.timezone),
        "written": _written,
        "particulars": _particulars,
        "in_parts": _in_parts,
        "with_accounts": with_accounts,
        "timezone": settings.timezone,
        "flow": alert_figures.flow,
        "timeline": alert_figures.timeline,
    }


def _written(transfer: Transfer) -> str:
    return f"{transfer.money} in {transfer.payments:,} payments" if transfer.payments > 1 else str(transfer.money)


def _particulars(account: Account) -> list[str]:
    known = {name: str(value)[:60] for name in _PARTICULARS if (value := account.details.get(name)) not in (None, "")}
    with suppress(KeyError, ValueError):
        known["expected_monthly_turnover"] = f"{float(known['expected_monthly_turnover']):,.0f}"
    return [_PARTICULARS[name].format(text) for name, text in known.items()]


def _in_parts(reason: str) -> tuple[str, str]:
    """The first sentences of a long reason, and the rest."""
    end = re.compile(r"(?<=\.) (?=[A-Z0-9])").search(reason, OPENING)
    return (reason[: end.start()], reason[end.end() :]) if end and len(reason) > 2 * OPENING else (reason, "")


def with_accounts(text: str, accounts: Mapping[str, Account]) -> list[str | Account]:
    """A text in pieces, with an account in the place of its id or name. A short id might be a word or an amount."""
    named = [one for id, one in accounts.items() if one.name and len(id) > LONGEST_ID and id in text]
    forms = _by_full_name(text, accounts) | {f"{one.name} ({one.id})": one for one in named}
    forms = dict(sorted((forms | {one.id: one for one in named}).items(), key=lambda form: -len(form[0])))
    pieces = re.split(rf"(?<!\w)({'|'.join(map(re.escape, forms))})(?!\w)", text) if forms else [text]
    return [forms[piece] if place % 2 else piece for place, piece in enumerate(pieces)]


def _by_full_name(text: str, accounts: Mapping[str, Account]) -> dict[str, Account]:
    """The full names in a text that only one holder has."""
    holders = defaultdict[str, dict[object, Account]](dict)
    for one in accounts.values():
        if one.name and " " in one.name and one.name in text:
            holders[one.name].setdefault(one.party, one)
    return {name: one for name, found in holders.items() if len(found) == 1 for one in found.values()}


def by_names(text: str, accounts: Mapping[str, Account]) -> str:
    return "".join(one if isinstance(one, str) else str(one.name) for one in with_accounts(text, accounts))
