"""What goes into a case, copied from the ledger."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from moneytrail.alerts.stored import alerts_named
from moneytrail.cases.evidence import snapshot_of
from moneytrail.cases.subjects import Subjects, each_once
from moneytrail.database import Database
from moneytrail.errors import InputError, LimitError, NotFoundError
from moneytrail.ledger.imports import require_whole
from moneytrail.ledger.search import require_accounts
from moneytrail.ledger.transfers import keys_of_accounts, transfers_at, transfers_named
from moneytrail.model.accounts import Account
from moneytrail.model.alerts import VICTIM, alert_id
from moneytrail.model.cases import Case
from moneytrail.model.entries import Ground
from moneytrail.model.time_range import ALL_TIME, TimeRange
from moneytrail.model.transfers import Transfer
from moneytrail.runtime.text import counted
from moneytrail.session import Session
from moneytrail.tracing.result import Trail

MOST_TRANSFERS = 50_000
TOO_MANY = (
    f"A case holds {MOST_TRANSFERS:,} transfers at most. Narrow the time.",
    "Use --since and --until; `moneytrail statement` has no such limit.",
)


@dataclass(frozen=True)
class Wanted:
    ids: Sequence[str] = ()  # of alerts, accounts, owners or people
    transfers: Sequence[str] = ()
    during: TimeRange = ALL_TIME  # narrows the accounts, owners and people
    trail: Trail | None = None


@dataclass
class Material:
    transfers: list[Transfer] = field(default_factory=list)
    accounts: dict[str, Account] = field(default_factory=dict)
    alerts: list[str] = field(default_factory=list)
    people: Subjects = field(default_factory=dict)  # who was named
    grounds: list[Ground] = field(default_factory=list)  # by alert
    suspects: list[str] = field(default_factory=list)  # the alerts', as are the victims
    victims: list[str] = field(default_factory=list)
    named_transfers: list[str] = field(default_factory=list)
    sources: list[str] = field(default_factory=list)  # in words
    trace: list[str] | None = None  # what a trace said of its rule and assumptions


def gather(session: Session, wanted: Wanted, case: Case | None = None) -> Material:
    db, during = session.db, wanted.during
    require_whole(db)
    found, alerts = Material(named_transfers=list(wanted.transfers)), alerts_named(db, wanted.ids)
    for alert in alerts:
        copy = snapshot_of(db, alert)
        if gone := len(alert.transfers) - len(copy.transfers):
            session.notices.note(f"The ledger no longer holds {counted(gone, 'transfer')} of {alert.id}.")
        found.transfers += copy.transfers
        found.accounts |= copy.accounts
        found.alerts.append(alert.id)
        raised = alert.first_raised.isoformat()
        found.grounds.append(Ground(alert.id, raised, alert.reason, alert.transfers, alert.observed))
        found.victims += [account for account, role in alert.role_of.items() if role == VICTIM]
        found.suspects += [account for account in alert.suspects if alert.role_of.get(account) != VICTIM]
        found.sources.append(f"{alert.id} ({alert.typology})")

    taken = {name for alert in alerts for name in alert.names}
    others = [name for name in wanted.ids if alert_id(name) not in taken]
    returning = {name: [name] for name in others if case and name in case.excluded_accounts}
    found.people = each_once(db, require_accounts(db, [name for name in others if name not in returning])) | returning
    if during.is_bounded and not found.people and not wanted.trail:
        raise InputError(
            "An alert is taken whole: dates narrow only an account, a person or a trace.",
            "Leave out --since and --until.",
        )
    # An excluded account only comes back, unless a range asks for more of it.
    out = case.excluded_accounts if case and not during.is_bounded else {}
    held = [account for accounts in found.people.values() for account in accounts if account not in out]
    if len(keys := keys_of_accounts(db, held, during, most=MOST_TRANSFERS + 1)) > MOST_TRANSFERS:
        raise LimitError(*TOO_MANY)
    found.transfers += transfers_at(db, keys)
    found.sources += found.people

    if wanted.transfers:
        found.transfers += _required(db, [id for id in wanted.transfers if not case or id not in case.gathered])
        found.sources.append(counted(len(wanted.transfers), "named transfer"))
    if wanted.trail:
        found.transfers += _required(db, wanted.trail.transfers)
        found.sources.append(wanted.trail.title)
        found.trace = wanted.trail.notes
    return found


def _required(db: Database, ids: Sequence[str]) -> list[Transfer]:
    if len(ids) > MOST_TRANSFERS:
        raise LimitError(*TOO_MANY)
    found = transfers_named(db, ids)
    if unknown := set(ids).difference(transfer.id for transfer in found):
        raise NotFoundError(f"The ledger has no transfer {min(unknown)!r}.")
    return found
