"""A customer in full: who they are, what they did against what they declared, and what came of it."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd

from moneytrail.alerts.rankings import by_account
from moneytrail.alerts.stored import alerts_of
from moneytrail.cases.stored import cases_on
from moneytrail.customers.gaps import Gaps, is_cash
from moneytrail.customers.link_store import read_links
from moneytrail.customers.scope import read_scope
from moneytrail.database import Database
from moneytrail.ledger.accounts import accounts_named
from moneytrail.ledger.extent import read_extent
from moneytrail.ledger.transfers import keys_of_accounts, transfers_at
from moneytrail.model.accounts import Account
from moneytrail.model.alerts import Alert
from moneytrail.model.cases import CaseSummary
from moneytrail.model.customers import Customer
from moneytrail.model.money import Money
from moneytrail.model.transfers import Transfer, parties, total
from moneytrail.runs import read_queue, read_state
from moneytrail.runtime.text import few
from moneytrail.screening.matching import Query, match
from moneytrail.screening.store import read_candidates, read_lists
from moneytrail.session import Session
from moneytrail.views.customer_ranking import customer_reason

LONGEST_SILENCE = 24  # months without a transfer that are listed in a row
# What cannot be judged of a customer whose file lacks a particular.
_NEEDS = {
    "expected_monthly_turnover": ("turnover against the declared", "No turnover is declared."),
    "occupation": ("money against others of the same trade", "No occupation or trade is on file."),
    "opening_date": ("whether the account is new", "No opening date is on file."),
}


class Line(NamedTuple):
    """A transfer as it stands on the customer's statement."""

    transfer: Transfer
    is_in: bool
    other: Account
    is_cash: bool


@dataclass(frozen=True)
class Flows:
    """Money in and out, in the original currencies and then in the base currency."""

    transfers: int
    money_in: Money
    money_out: Money
    cash_in: Money
    cash_out: Money
    value_in: float
    value_out: float


@dataclass(frozen=True)
class Checked:
    check: str
    ran: bool
    detail: str  # its thresholds, or why it did not run


@dataclass(frozen=True)
class CustomerView:
    """Transfers between the customer's own accounts count in none of the flows."""

    customer: Customer
    accounts: list[Account]
    risk: float
    reason: str
    currency: str  # the base currency
    totals: Flows
    months: dict[str, Flows]  # from the customer's first to the ledger's last
    counterparties: list[tuple[Account, Flows]]  # the largest first
    countries: list[tuple[str | None, Flows]]  # of the counterparties' banks
    links: pd.DataFrame
    alerts: list[Alert]
    cases: list[CaseSummary]
    checks: list[Checked]
    evidence: list[Transfer]  # all transfers: the riskiest first, then the latest

    @property
    def declared(self) -> float | None:
        text = self.customer.particulars.get("expected_monthly_turnover")
        return float(text) if text else None


def customer_view(session: Session, customer: Customer) -> CustomerView:
    db, own, zone = session.db, list(customer.accounts), ZoneInfo(session.settings.timezone)
    transfers = transfers_at(db, keys_of_accounts(db, own))
    accounts = accounts_named(db, {*own, *parties(transfers)})
    accounts, lines = _statement(read_scope(db).gaps, accounts, transfers, set(own))
    extent = read_extent(db)
    months = dict(_grouped(lines, lambda line: f"{line.transfer.timestamp.astimezone(zone):%Y-%m}"))
    last = f"{extent.last.astimezone(zone):%Y-%m}" if extent.last else ""
    alerts = alerts_of(db, own)
    held = by_account(alerts)
    risk, riskiest, signal = max(db.read("customers/risks", accounts=own)[0]["risks"], default=(0.0, "", ""))
    return CustomerView(
        customer=customer,
        accounts=[accounts[id] for id in own if id in accounts],
        risk=risk,
        reason=customer_reason({id: held.get(id, []) for id in own}, riskiest, signal or None),
        currency=extent.base_currency or "",
        totals=_flows(lines),
        months={month: months.get(month, _flows([])) for month in _with_quiet_months(months, last)},
        counterparties=[(accounts[id], flows) for id, flows in _grouped(lines, lambda line: line.other.id)],
        countries=[
            (country or None, flows)
            for country, flows in _grouped(
                (line for line in lines if not line.other.pseudo), lambda line: line.other.country or ""
            )
        ],
        links=read_links(db, own),
        alerts=alerts,
        cases=cases_on(db, own),
        checks=list(_checks(session, customer)),
        evidence=sorted(transfers, key=lambda one: (one.risk, one.timestamp, one.id), reverse=True),
    )


def _with_quiet_months(active: Iterable[str], last: str) -> list[str]:
    """Up to the ledger's `last`. A long silence is cut, or one mistyped year would add thousands of rows."""
    following = (np.datetime64(month) + np.arange(LONGEST_SILENCE + 1) for month in active)
    return sorted({str(month) for months in following for month in months if month <= np.datetime64(last)})


def _statement(
    gaps: Gaps, accounts: dict[str, Account], transfers: Sequence[Transfer], own: set[str]
) -> tuple[dict[str, Account], list[Line]]:
    """With the tills and the countries that the last run inferred."""
    table = pd.DataFrame(
        [(id, one.bank, one.country) for id, one in accounts.items()], None, ["id", "bank", "country"], "str"
    )
    table = gaps.filled(table.assign(pseudo=np.array([one.pseudo for one in accounts.values()], bool)))
    filled = zip(accounts.values(), table.pseudo.tolist(), table.country.fillna("").tolist(), strict=True)
    accounts = {one.id: replace(one, pseudo=pseudo, country=country or None) for one, pseudo, country in filled}

    dealings = [one for one in transfers if (one.sender in own) != (one.receiver in own)]
    others = [one.sender if one.receiver in own else one.receiver for one in dealings]
    amounts, types = np.array([float(one.amount) for one in dealings]), [one.type or "" for one in dealings]
    cash = is_cash(table, pd.Index(table.id).get_indexer(pd.Index(others)), amounts, pd.Series(types, dtype="str"))
    facts = zip(dealings, others, cash.tolist(), strict=True)
    return accounts, [Line(one, one.receiver in own, accounts[other], in_cash) for one, other, in_cash in facts]


def _flows(lines: Sequence[Line]) -> Flows:
    paid_in, paid_out = ([line for line in lines if line.is_in == way] for way in (True, False))
    money = [total(line.transfer for line in side) for side in (paid_in, paid_out)]
    cash = [total(line.transfer for line in side if line.is_cash) for side in (paid_in, paid_out)]
    values = [round(sum(line.transfer.value for line in side), 2) for side in (paid_in, paid_out)]
    return Flows(len(lines), money[0], money[1], cash[0], cash[1], float(values[0]), float(values[1]))


def _grouped(lines: Iterable[Line], key: Callable[[Line], str]) -> list[tuple[str, Flows]]:
    """The largest first."""
    groups = defaultdict(list)
    for line in lines:
        groups[key(line)].append(line)
    found = [(name, _flows(group)) for name, group in sorted(groups.items())]
    return sorted(found, key=lambda pair: -pair[1].value_in - pair[1].value_out)


def _checks(session: Session, customer: Customer) -> Iterator[Checked]:
    db, known = session.db, customer.particulars
    queue, run = read_queue(db), read_state(db).shown
    for check in json.loads(queue.checks) if queue and queue.checks else ():
        if check.get("kind") in (None, known.get("kind", check.get("kind"))):
            yield Checked(check["typology"], not check.get("why_not"), check.get("why_not") or check["thresholds"])
    yield from (Checked(check, False, why) for particular, (check, why) in _NEEDS.items() if particular not in known)
    contacts = [name for name in ("address", "phone", "email", "device", "beneficial_owner") if name in known]
    by = ", ".join(contacts).replace("_", " ")
    yield Checked(
        "links to other customers", bool(by), f"By {by}." if by else "No address, phone or e-mail is on file."
    )

    lists = read_lists(db)
    later = [one.name for one in lists if not run or one.changed_at > run.started]
    if not lists or not customer.name:
        yield Checked("watchlists", False, "No name is on file." if lists else "No watchlist is loaded.")
    elif screened := [one.name for one in lists if one.name not in later]:
        how = "name and date of birth" if "date_of_birth" in known else "name"
        yield Checked("watchlists", True, " ".join([f"By {how}, against {few(screened, 10)}.", *_hits(db, customer)]))
    if later and customer.name:
        yield Checked("watchlists", False, f"Loaded or changed since the last run: {few(later, 10)}.")


def _hits(db: Database, customer: Customer) -> Iterator[str]:
    """Also those that are too weak for an alert."""
    known = customer.particulars
    born = known["date_of_birth"][:10] if "date_of_birth" in known else None
    queries = [Query(name, known.get("kind"), born) for name in known["name"].split("; ")]
    entries, usage = read_candidates(db, queries)
    for hit in match(queries, entries, partial=False, usage=usage):
        but = ", but with another date of birth" * (hit.birth == "different")
        yield f"Matches {hit.matched} on {few(hit.listed.lists)}{but} ({hit.score:.0f} in 100)."
