"""The views as the rows that `Workspace.show` and `Workspace.case` give their callers."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict
from datetime import date
from typing import Any

import pandas as pd

from moneytrail.alerts import listing
from moneytrail.alerts.stored import alerts_named, ids_holding
from moneytrail.database import Database
from moneytrail.database.connection import EVERY_ROW
from moneytrail.ledger.accounts import accounts_named
from moneytrail.model.accounts import Account
from moneytrail.model.alerts import Alert
from moneytrail.model.cases import Case, CaseSummary
from moneytrail.model.customers import Customer
from moneytrail.model.money import Money
from moneytrail.model.time_range import today
from moneytrail.model.transfers import Transfer, in_order, named_in, parties, total
from moneytrail.patterns.records import Community
from moneytrail.runtime.notices import Notices
from moneytrail.session import Session
from moneytrail.views.account import AccountView, account_view
from moneytrail.views.alert import AlertView, alert_views
from moneytrail.views.community import CommunityView, community_view
from moneytrail.views.customer import CustomerView, Flows, customer_view
from moneytrail.views.lookup import Named, kind_of

Row = dict[str, Any]
ACCOUNT_TRANSFERS, COMMUNITY_ROWS = 50, 1_000  # shown unless a limit is given
EVIDENCE = ("id", "sender", "receiver", "timestamp", "amount", "currency", "risk", "flagged", "value", "type")
EVIDENCE_COLUMNS = (*EVIDENCE, "reference", "payments")
CASE_COLUMNS = ("id", "timestamp", "sender", "receiver", "amount", "currency", "type", "reference", "payments")


def show(session: Session, named: Named, limit: int | None) -> Row:
    """`kind` says what it is, and `evidence` holds its transfers: at most `limit`, where 0 is all."""
    db = session.db
    match named:
        case Alert():
            row = _alert(alert_views(db, [named])[0])
        case Case():
            row = case_in_full(named, today(session.settings))
        case Community():
            most = EVERY_ROW - 1 if limit == 0 else max(limit or 0, COMMUNITY_ROWS)
            row = _community(community_view(db, named, most), session.notices)
        case Account():
            most = ACCOUNT_TRANSFERS if limit is None else limit or EVERY_ROW
            row = _account(db, account_view(db, named, most), session.notices)
        case Customer():
            limit = ACCOUNT_TRANSFERS if limit is None else limit
            row = _customer(customer_view(session, named))
        case Transfer():
            alerts = alerts_named(db, ids_holding(db, transfers=[named.id]))
            row = {"id": named.id, "alerts": _briefs(one for one in alerts if one.holds(named))}
            row["evidence"] = _evidence([named])
    if limit and len(row["evidence"]) > limit:
        session.notices.note(f"The first {limit:,} of {len(row['evidence']):,} transfers. --limit 0 gives all.")
    return {"kind": kind_of(named)} | row | {"evidence": row["evidence"][: limit or None]}


def case_in_full(case: Case, today: date) -> Row:
    summary, left_out = case.summary(), {"account": case.excluded_accounts, "transfer": case.excluded_transfers}
    return asdict(summary) | {
        "overdue": summary.is_overdue(today),
        "checked": summary.checked,
        "account_count": case.count_accounts(),
        "victims": case.victims,
        "attachments": list(map(asdict, case.attachments.values())),
        "subject_accounts": case.named_subjects(),
        "notes": [_fields(event, ("at", "by", "summary", "note")) for event in case.events],
        "exclusions": [
            {"kind": kind, "id": id, "reason": why} for kind, ids in left_out.items() for id, why in ids.items()
        ],
        "evidence": [_fields(transfer, CASE_COLUMNS) for transfer in case.selection()],
    }


def case_transfers(case: Case, excluded: bool) -> pd.DataFrame:
    """The selection; or all that was gathered, with the reason for each exclusion."""
    transfers = in_order(case.gathered.values()) if excluded else case.selection()
    rows = [transfer.recorded() | {"excluded": case.exclusion(transfer)} for transfer in transfers]
    return pd.DataFrame(rows, columns=[*CASE_COLUMNS, *named_in(transfers), *["excluded"] * excluded])


def _alert(view: AlertView) -> Row:
    return listing.as_row(view.alert) | {
        "evidence": _evidence(view.evidence),
        "members": [
            {"account": member.account.id, "role": member.role}
            | _fields(member.account, ("name", "owner", "bank", "country"))
            | {"risk": member.risk}
            | asdict(member.activity)
            for member in view.members
        ],
        "decisions": [_fields(decision, ("about", "verdict", "note", "by", "at")) for decision in view.decisions],
        "related": [_briefs([one.alert])[0] | {"shared_accounts": one.shared_accounts} for one in view.related],
        "cases": _cases(view.cases),
    }


def _community(view: CommunityView, notices: Notices) -> Row:
    community = view.community
    if not view.is_whole:
        notices.note(
            f"This community is too large to show whole. These are its {len(view.members):,} most central accounts "
            f"and its {len(view.evidence):,} largest transfers. --limit 0 gives all, with their totals."
        )
    return {
        **_fields(community, ("id", "window_start", "window_end", "size", "pattern", "lead")),
        **community.indicators,
        **_fields(community, ("gae_pattern", "gae_error")),
        "whole": view.is_whole,
        "totals": str(total(view.evidence)) if view.is_whole else None,
        "accounts": community.accounts,
        "members": [asdict(member) for member in view.members],
        "alerts": _briefs(view.alerts),
        "evidence": _evidence(view.evidence),
    }


def _account(db: Database, view: AccountView, notices: Notices) -> Row:
    id, given = view.account.id, view.account.recorded()
    if len(view.evidence) < view.transfers:
        notices.note(f"These are {len(view.evidence):,} of its {view.transfers:,} transfers. --limit 0 gives all.")
    names = {id: one.name for id, one in accounts_named(db, parties(view.evidence)).items()}
    amounts = db.read("alerts/account_amounts", id=id)
    totals = {
        name: str(Money.sum((one, row["currency"]) for row in amounts if row["sent"] == sent for one in row["amounts"]))
        for name, sent in (("received", False), ("sent", True))
    }
    facts = ("risk", "pattern", "gae_pattern", "communities", "transfers_sent", "transfers_received", "reason")
    return {
        "id": given.pop("id"),
        "properties": given,
        **_fields(view, facts),
        **totals,
        "alerts": [_briefs([alert])[0] | {"role": alert.role_of[id]} for alert in view.alerts],
        "cases": _cases(view.cases),
        "evidence": [
            row | {"counterparty_name": names.get(row["receiver" if row["sender"] == id else "sender"])}
            for row in _evidence(view.evidence)
        ],
    }


def _customer(view: CustomerView) -> Row:
    def cells(flows: Flows) -> Row:
        return {name: str(value) if isinstance(value, Money) else value for name, value in vars(flows).items()}

    declared, own = view.declared, view.customer.accounts
    return {
        "id": view.customer.id,
        "name": view.customer.name,
        "particulars": dict(view.customer.particulars),
        "history": list(map(asdict, view.customer.history)),
        "accounts": list(view.customer.accounts),
        "risk": view.risk,
        "reason": view.reason,
        "currency": view.currency,
        "totals": cells(view.totals),
        "months": [
            {"month": month, **cells(flows), "declared": declared}
            | {"times_declared": round(flows.value_in / declared, 2) if declared else None}
            for month, flows in view.months.items()
        ],
        "counterparties": [
            {"account": other.id, "name": other.name, "customer": other.owner, "country": other.country} | cells(flows)
            for other, flows in view.counterparties
        ],
        "countries": [{"country": country} | cells(flows) for country, flows in view.countries],
        "links": view.links.to_dict("records"),
        "checks": list(map(asdict, view.checks)),
        "alerts": [
            _briefs([alert])[0] | {"role": next(role for id, role in alert.role_of.items() if id in own)}
            for alert in view.alerts
        ],
        "cases": _cases(view.cases),
        "evidence": _evidence(view.evidence),
    }


def _evidence(transfers: Iterable[Transfer]) -> list[Row]:
    rows = list(transfers)
    columns = (*EVIDENCE_COLUMNS, *named_in(rows))
    return [_fields(transfer, columns) for transfer in rows]


def _briefs(alerts: Iterable[Alert]) -> list[Row]:
    return [_fields(alert, ("id", "rank", "status", "typology", "start", "end")) for alert in alerts]


def _cases(cases: Iterable[CaseSummary]) -> list[Row]:
    return [_fields(case, ("id", "status", "title", "filed_on", "filing_reference")) for case in cases]


def _fields(record: object, names: Sequence[str]) -> Row:
    return {name: getattr(record, name) for name in names}
