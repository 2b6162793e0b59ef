"""What the graph page draws. All of it follows from the page's address, so Back and a copied link both work."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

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
from moneytrail.reports.drawing import Box, positions
from moneytrail.reports.trace import CRUMB
from moneytrail.runtime.text import counted
from moneytrail.session import Session
from moneytrail.tracing.request import Request
from moneytrail.tracing.result import Trace
from moneytrail.views.lookup import find_alert

A_STEP = 6  # payers, and payees, that each opening of an account adds
TRACED, MOST_FLOWS, OF_A_FLOW, MOST_OPENINGS, OF_A_COMMUNITY = 40, 120, 300, 60, 2_000
CROWDED = 16  # accounts, past which the lesser leaves of an alert, case or community are folded
GAPS = (136, 14)  # pixels: a label fits between two columns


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
    marked: set[str] = field(default_factory=set)
    others: dict[tuple[str, bool], int] = field(default_factory=dict)  # not drawn, by account and whether it pays them
    alerts: dict[str, list[Row]] = field(default_factory=dict)  # that speak against an account
    folds: dict[tuple[str, bool], list[Flow]] = field(default_factory=dict)  # drawn as one, by the same
    chains: list[list[Transfer]] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)

    def elements(self) -> list[dict[str, Any]]:
        """As Cytoscape takes them, with the money running from left to right."""
        key = {id: f"a{number}" for number, id in enumerate(self.accounts)}
        boxes = {key[id]: Box.of_account(id, one.name) for id, one in self.accounts.items()}
        kinds = {key[id]: self._kind(one) for id, one in self.accounts.items()}
        # Cash that is paid out is not the cash that is paid in, so it has a box of its own.
        payee, payers = dict(key), {flow.ends[0] for flow in self.flows}
        for id in (flow.ends[1] for flow in self.flows):
            if self.accounts[id].pseudo and id in payers:
                payee[id] = second = f"{key[id]}-paid"
                boxes[second], kinds[second] = boxes[key[id]], kinds[key[id]]
        heaviest = max((abs(flow.value) for flow in self.flows), default=0) or 1
        edges = [
            {"id": f"f{number}", "source": key[flow.ends[0]], "target": payee[flow.ends[1]], "label": _label(flow)}
            | {"width": 1 + 4 * (abs(flow.value) / heaviest) ** 0.5}
            for number, flow in enumerate(self.flows)
        ]
        for (id, is_out), count in self.others.items():
            rest = f"{key[id]}-{'out' if is_out else 'in'}"
            boxes[rest], kinds[rest] = Box(counted(count, f"more pay{'ee' if is_out else 'er'}")), "rest"
            source, target = (key[id], rest) if is_out else (rest, payee[id])
            edges.append({"id": f"to-{rest}", "source": source, "target": target, "label": "", "width": 1})
        for (id, is_out), flows in self.folds.items():
            fold, gone = f"{key[id]}-folded-{is_out}", {key[flow.ends[is_out]] for flow in flows}
            boxes = {name: box for name, box in boxes.items() if name not in gone}
            edges = [edge for edge in edges if gone.isdisjoint((edge["source"], edge["target"]))]
            boxes[fold], kinds[fold] = Box(f"{len(flows)} smaller pay{'ee' if is_out else 'er'}s"), "rest folded"
            source, target = (key[id], fold) if is_out else (fold, key[id])
            label = _label(Flow([one for flow in flows for one in flow.transfers]))
            edges.append({"id": f"to-{fold}", "source": source, "target": target, "label": label, "width": 1})
        sizes = {id: (box.size[0] + 8, box.size[1] + 6) for id, box in boxes.items()}
        at = positions(sizes, [(str(edge["source"]), str(edge["target"])) for edge in edges], GAPS) if boxes else {}
        nodes = [
            {"id": id, "label": f"{box.shown_name}\n{box.note}".strip(), "w": sizes[id][0], "h": sizes[id][1]}
            for id, box in boxes.items()
        ]
        return [
            {"data": node, "classes": kinds[id], "position": dict(zip("xy", at[id], strict=True))}
            for id, node in zip(boxes, nodes, strict=True)
        ] + [{"data": edge} for edge in edges]

    def _kind(self, account: Account) -> str:
        if account.id in self.marked:
            return "marked"
        return "cash" if account.pseudo else "alerted" if account.id in self.alerts else ""


def picture_of(session: Session, wanted: Wanted) -> Picture:
    db, picture, during = session.db, Picture(), wanted.during
    if len(wanted.opened) + 10 * (len(wanted.forward) + len(wanted.backward)) > MOST_OPENINGS:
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
    for part in parts:
        for one in sorted(part, key=lambda one: -one.value):
            if is_within(one, during):
                flows[one.sender, one.receiver][one.id] = one
    if len(flows) > MOST_FLOWS:
        picture.remarks.append(f"{counted(len(flows) - MOST_FLOWS, 'flow')} not drawn. Narrow the time to see them.")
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
        picture.folds = _folds(picture, parties(one for part in parts[:-1] for one in part))
    return picture


def _folds(picture: Picture, asked_for: set[str]) -> dict[tuple[str, bool], list[Flow]]:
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
        if len(found := payments(db, community, OF_A_COMMUNITY)) == OF_A_COMMUNITY:
            picture.remarks.append(f"Only the community's {OF_A_COMMUNITY:,} largest transfers are counted.")
        return found
    return []


def _around(db: Database, id: str, times: int, during: TimeRange, picture: Picture) -> list[Transfer]:
    rows = db.read("desk/neighbours", id=id, start=during.start, end=during.end, most=A_STEP * times, each=OF_A_FLOW)
    picture.others |= {(id, row["is_out"]): row["counterparties"] for row in rows}
    if cut := sum(row["cut"] for row in rows):
        picture.remarks.append(
            f"Each flow of {id} counts its latest {OF_A_FLOW} transfers, which leaves out {cut:,}. Narrow the time."
        )
    return transfers_at(db, (key for row in rows for key in row["keys"]))


def _traced(session: Session, request: Request, picture: Picture) -> list[Transfer]:
    try:
        trace = Trace.of(session.db, request, session.settings.our_bank)
    except InputError as error:  # there is nothing to follow
        picture.remarks.append(error.cause)
        return []
    carried = Counter[tuple[str, str]]()
    for flow in trace.walk.flows:
        carried[flow.payer, flow.payee] += flow.traced
    largest = {pair for pair, amount in carried.most_common(TRACED) if amount >= CRUMB * max(carried.values())}
    cut = f" The {len(largest)} largest of its {len(carried):,} flows are drawn." * (len(carried) > len(largest))
    picture.remarks.append(f"{trace.headline()}{cut} Arrows show whole transfers, not only the traced part.")
    picture.marked.update(request.accounts)
    return transfers_at(session.db, (flow.key for flow in trace.walk.flows if (flow.payer, flow.payee) in largest))


def _between(db: Database, wanted: Wanted, picture: Picture) -> list[Transfer]:
    if len(ends := [id for who in wanted.between for id in _accounts(db, who, picture)[:1]]) != 2:
        return []
    one, other = ends
    rows = db.read("browser/paths", account=one, other=other)
    routes = [[hop["id"] for hop in row["shown"].relationships] for row in rows]
    hops = {hop.id: hop for hop in transfers_named(db, (id for route in routes for id in route))}
    chains = ([hops[id] for id in route] for route in routes)
    picture.chains = [chain for chain in chains if all(is_within(hop, wanted.during) for hop in chain)]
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


def is_within(transfer: Transfer, during: TimeRange) -> bool:
    return (during.start or transfer.timestamp) <= transfer.timestamp and not (
        during.end and during.end <= transfer.timestamp
    )


def _label(flow: Flow) -> str:
    return str(flow.total) + f" ({len(flow.transfers)})" * (len(flow.transfers) > 1)
