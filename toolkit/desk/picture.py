"""What the graph page draws. All of it follows from the page's address, so Back and a copied link both work."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from moneytrail.alerts.stored import evidence_of
from moneytrail.cases.stored import require_case
from moneytrail.database import Database
from moneytrail.database.connection import Row
from moneytrail.errors import InputError, LimitError, NotFoundError
from moneytrail.ledger.accounts import accounts_named
from moneytrail.ledger.search import require_accounts
from moneytrail.ledger.transfers import transfers_at, transfers_named
from moneytrail.model.accounts import Account
from moneytrail.model.money import Money
from moneytrail.model.time_range import ALL_TIME, TimeRange
from moneytrail.model.transfers import Transfer, in_order, parties, total
from moneytrail.patterns.listing import find_community, payments
from moneytrail.reports.trace import CRUMB
from moneytrail.runtime.text import counted
from moneytrail.session import Session
from moneytrail.tracing.request import Request
from moneytrail.tracing.result import Trace
from moneytrail.views.lookup import find_alert

A_STEP = 6  # payers, and payees, that each opening of an account adds
MOST_OPENINGS, OPENINGS_A_TRACE = 60, 10  # a picture's budget, and what a trace takes of it
MOST_FLOWS, FLOWS_A_TRACE = 120, 40
TRANSFERS_A_FLOW, TRANSFERS_A_COMMUNITY = 300, 2_000
CROWDED = 16  # accounts, past which the lesser leaves of an alert, case or community are folded
TANGLED, UNTANGLED = 36, 20  # arrows of one of those: past the first number, only the second is drawn
Side = tuple[str, bool]  # an account, and whether it is the payer


@dataclass(frozen=True)
class Wanted:
    opened: Sequence[str] = ()  # accounts; each time that one is named, more of its counterparties show
    alert: str | None = None
    case: str | None = None
    community: str | None = None
    forward: Sequence[str] = ()  # accounts whose money is followed
    backward: Sequence[str] = ()
    between: Sequence[str] = ()  # two accounts
    during: TimeRange = ALL_TIME
    unfolded: bool = False


@dataclass(frozen=True)
class Flow:
    """What one account paid another, in time order."""

    transfers: list[Transfer]

    @property
    def ends(self) -> tuple[str, str]:
        return self.transfers[0].sender, self.transfers[0].receiver

    @property
    def total(self) -> Money:
        return total(self.transfers)

    @property
    def value(self) -> float:
        return sum(one.value for one in self.transfers)


@dataclass
class Picture:
    flows: list[Flow] = field(default_factory=list)  # by their first transfer
    accounts: dict[str, Account] = field(default_factory=dict)
    marked: set[str] = field(default_factory=set)  # where it began
    others: dict[Side, int] = field(default_factory=dict)  # counterparties that are not drawn
    alerts: dict[str, list[Row]] = field(default_factory=dict)  # that speak against an account
    folds: dict[Side, list[Flow]] = field(default_factory=dict)  # drawn as one
    undrawn: set[tuple[str, str]] = field(default_factory=set)  # the ends of flows that are only listed
    chains: list[list[Transfer]] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)


def picture_of(session: Session, wanted: Wanted) -> Picture:
    db, picture, during = session.db, Picture(), wanted.during
    if len(wanted.opened) + OPENINGS_A_TRACE * (len(wanted.forward) + len(wanted.backward)) > MOST_OPENINGS:
        raise LimitError(
            "This picture has had all the steps that it can take. Begin a new one from one of its accounts."
        )
    opened = Counter(id for who in wanted.opened for id in _accounts(db, who, picture))
    picture.marked |= set(opened)
    # Where there is too much to draw, the end of this list is cut.
    parts = [_between(db, wanted, picture)]
    for starts, is_backward in ((wanted.forward, False), (wanted.backward, True)):
        parts += [_traced(session, Request((id,), (), is_backward, during=during), picture) for id in starts]
    parts += [_around(db, id, times, during, picture) for id, times in reversed(opened.items())]
    parts.append(_starting_point(db, wanted, picture))

    flows = defaultdict[tuple[str, str], dict[str, Transfer]](dict)
    for part in ([one for one in part if one.timestamp in during] for part in parts):
        moved = defaultdict[tuple[str, str], float](float)
        for one in part:
            moved[one.sender, one.receiver] += abs(one.value)
        for one in sorted(part, key=lambda one: -moved[one.sender, one.receiver]):
            flows[one.sender, one.receiver][one.id] = one
    if len(flows) > MOST_FLOWS:
        picture.remarks.append(f"These are {MOST_FLOWS} of {len(flows):,} flows. Narrow the time to see the others.")
    kept = [Flow(in_order(flow.values())) for flow in list(flows.values())[:MOST_FLOWS]]
    picture.flows = sorted(kept, key=lambda flow: flow.transfers[0].timestamp)
    pairs = [flow.ends for flow in kept if len(set(flow.ends)) == 2]
    drawn = Counter(side for payer, payee in pairs for side in ((payer, True), (payee, False)))
    picture.others = Counter(picture.others) - drawn
    ids = dict.fromkeys([*opened, *(id for flow in picture.flows for id in flow.ends)])
    ids |= dict.fromkeys(parties(hop for chain in picture.chains for hop in chain))
    known = accounts_named(db, ids)
    picture.accounts = {id: known.get(id, Account(id)) for id in ids}
    for row in db.read("desk/alerted", accounts=list(ids)):
        picture.alerts.setdefault(row["account"], []).append(row)
    if len(ids) > CROWDED and not wanted.unfolded:
        asked_for = [one for part in parts[:-1] for one in part]
        picture.folds = _folds(picture, parties(asked_for))
        _thin(picture, {(one.sender, one.receiver) for one in asked_for})
    return picture


def _folds(picture: Picture, asked_for: set[str]) -> dict[Side, list[Flow]]:
    """Of the accounts that deal with just one other, and that nothing speaks against, all but its largest."""
    flows = Counter(id for flow in picture.flows for id in flow.ends)
    kept = asked_for | picture.marked | picture.alerts.keys()
    leaves = {id for id, one in picture.accounts.items() if flows[id] == 1 and id not in kept and not one.pseudo}
    fans = defaultdict(list)
    for flow in sorted(picture.flows, key=lambda flow: -flow.value):
        for is_out in (False, True):
            hub = picture.accounts[flow.ends[not is_out]]
            if flow.ends[is_out] in leaves and not hub.pseudo:
                fans[hub.id, is_out].append(flow)
    return {side: fan[1:] for side, fan in fans.items() if len(fan) > 2}


def _thin(picture: Picture, asked_for: set[tuple[str, str]]) -> None:
    """A tangle keeps its largest flows, and the folds of their accounts."""
    folded = {flow.ends for flows in picture.folds.values() for flow in flows}
    arrows = [flow.ends for flow in sorted(picture.flows, key=lambda flow: -flow.value) if flow.ends not in folded]
    if len(arrows := [ends for ends in arrows if ends not in asked_for]) <= TANGLED:
        return
    kept = asked_for.union(arrows[:UNTANGLED])
    picture.folds = {side: flows for side, flows in picture.folds.items() if any(side[0] in ends for ends in kept)}
    kept.update(flow.ends for flows in picture.folds.values() for flow in flows)
    picture.undrawn = {flow.ends for flow in picture.flows} - kept
    picture.remarks.append(
        f"The table below has {counted(len(picture.undrawn), 'smaller flow')} more than the picture."
    )


def _starting_point(db: Database, wanted: Wanted, picture: Picture) -> list[Transfer]:
    if wanted.alert:
        if (alert := find_alert(db, wanted.alert)) is None:
            raise NotFoundError(f"There is no alert {wanted.alert!r}.")
        picture.marked.update(alert.suspects)
        return evidence_of(db, [alert])[0]
    if wanted.case:
        case = require_case(db, wanted.case)
        picture.marked.update(*case.named_subjects().values())
        return case.selection()
    if wanted.community:
        if (community := find_community(db, wanted.community)) is None:
            raise NotFoundError(f"There is no community {wanted.community!r}.")
        picture.marked.update(filter(None, [community.lead]))
        if len(found := payments(db, community, TRANSFERS_A_COMMUNITY)) == TRANSFERS_A_COMMUNITY:
            picture.remarks.append(f"Only the community's {TRANSFERS_A_COMMUNITY:,} largest transfers are counted.")
        return found
    return []


def _around(db: Database, id: str, times: int, during: TimeRange, picture: Picture) -> list[Transfer]:
    rows = db.read(
        "desk/neighbours", id=id, start=during.start, end=during.end, most=A_STEP * times, each=TRANSFERS_A_FLOW
    )
    picture.others |= {(id, row["is_out"]): row["counterparties"] for row in rows}
    if cut := sum(row["cut"] for row in rows):
        picture.remarks.append(
            f"Each flow of {id} has its latest {TRANSFERS_A_FLOW} transfers, which leaves out {cut:,}. Narrow the time."
        )
    return transfers_at(db, (key for row in rows for key in row["keys"]))


def _traced(session: Session, request: Request, picture: Picture) -> list[Transfer]:
    try:
        trace = Trace.of(session.db, request, session.our_bank)
    except InputError as error:  # there is nothing to follow
        picture.remarks.append(error.cause)
        return []
    carried = Counter[tuple[str, str]]()
    for flow in trace.walk.flows:
        carried[flow.payer, flow.payee] += flow.traced
    largest = {pair for pair, amount in carried.most_common(FLOWS_A_TRACE) if amount >= CRUMB * max(carried.values())}
    cut = f" The {len(largest)} largest of its {len(carried):,} flows are drawn." * (len(carried) > len(largest))
    picture.remarks.append(f"{trace.headline()}{cut} Arrows show whole transfers, not only the traced part.")
    picture.marked.update(request.accounts)
    return transfers_at(session.db, (flow.key for flow in trace.walk.flows if (flow.payer, flow.payee) in largest))


def _between(db: Database, wanted: Wanted, picture: Picture) -> list[Transfer]:
    if len(ends := [id for who in wanted.between for id in _accounts(db, who, picture)[:1]]) != 2:
        return []
    one, other = ends
    rows = db.read("browser/paths", account=one, other=other, start=wanted.during.start, end=wanted.during.end)
    routes = [[hop["id"] for hop in row["shown"].relationships] for row in rows]
    hops = {hop.id: hop for hop in transfers_named(db, (id for route in routes for id in route))}
    picture.chains = [[hops[id] for id in route] for route in routes]
    picture.marked.update((one, other))
    if not picture.chains:
        picture.remarks.append(f"No chain of transfers in time order was found between {one} and {other}.")
    return [hop for chain in picture.chains for hop in chain]


def _accounts(db: Database, who: str, picture: Picture) -> list[str]:
    """A slip in a name must not cost the picture."""
    try:
        return [id for ids in require_accounts(db, [who]).values() for id in ids]
    except (InputError, NotFoundError) as error:
        picture.remarks.append(error.cause)
        return []
