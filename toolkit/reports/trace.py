"""The page of one trace."""

from collections import Counter, defaultdict
from heapq import heappop, heappush
from pathlib import Path

from markupsafe import Markup

from moneytrail.database import Database
from moneytrail.model.money import Money
from moneytrail.reports.drawing import Arrow, Box, draw
from moneytrail.reports.html import Href, Section, render, write_page
from moneytrail.runtime.text import counted
from moneytrail.tracing.result import PASSED, Trace

ARROWS = 20
CROSS_ARROWS = 10  # smaller flows between accounts that are drawn anyway
CRUMB = 0.01  # of the largest flow out of a start; less is not drawn
ARROWS_AN_ACCOUNT = 8  # so that a wide fan leaves room to show where its money goes next
ROWS = 100
Pair = tuple[str, str]


def write_trace(db: Database, trace: Trace, path: Path, zone: str) -> Path:
    title = "Where the money came from" if trace.request.backward else "Where the money went"
    return write_page(path, "Trace", trace.headline(), [Section("trace", title, section(db, trace, zone))])


def section(db: Database, trace: Trace, zone: str, href: Href = lambda *_: None) -> Markup:
    transfers = trace.transfers(db, ROWS)
    transfers["written"] = [str(Money.sum([pair])) for pair in zip(transfers.amount, transfers.currency, strict=True)]
    transfers["traced"] = [str(Money.of(part, trace.currency)) for part in transfers.traced]
    return render(
        "trace.html",
        trace=trace,
        zone=zone,
        href=href,
        drawing=_drawing(trace),
        holders=trace.ranked[:ROWS],
        transfers=transfers.to_dict("records"),
    )


def _drawing(trace: Trace) -> Markup:
    """The largest flows. What else an account passed on is one arrow."""
    flows: Counter[Pair] = Counter()
    for flow in trace.walk.flows:
        flows[flow.payer, flow.payee] += flow.traced
    onward: dict[str, list[tuple[int, str]]] = defaultdict(list)
    for (payer, payee), amount in flows.items():
        onward[payer].append((amount, payee))
    least = max((amount for start in trace.walk.seeds for amount, _ in onward[start]), default=0) * CRUMB
    chosen = _largest_connected(onward, sorted(trace.walk.seeds), least)
    drawn = dict.fromkeys(account for pair in chosen for account in pair)
    among = [pair for pair, _ in flows.most_common() if pair[0] in drawn and pair[1] in drawn and pair not in chosen]
    chosen += [pair for pair in among[:CROSS_ARROWS] if flows[pair] >= least]

    boxes = {f"account {account}": _box(trace, account) for account in drawn}
    links = [(f"account {payer}", f"account {payee}", flows[payer, payee]) for payer, payee in chosen]
    for account in drawn:
        rest = [amount for amount, payee in onward[account] if (account, payee) not in chosen]
        if sum(rest) >= least:
            boxes[f"rest {account}"] = Box(counted(len(rest), "other"))
            links.append((f"account {account}", f"rest {account}", sum(rest)))
    arrows = [
        Arrow(*((far, near) if trace.request.backward else (near, far)), trace.money(amount), amount)
        for near, far, amount in links
    ]
    return draw(trace.headline(), boxes, arrows)


def _largest_connected(onward: dict[str, list[tuple[int, str]]], starts: list[str], least: float) -> list[Pair]:
    """Grow from the starts, always by the largest flow out of an account that is drawn already."""
    chosen: list[Pair] = []
    waiting: list[tuple[int, str, str]] = []
    reached: set[str] = set()

    def reach(account: str) -> None:
        if account not in reached:
            reached.add(account)
            for amount, payee in sorted(onward[account], reverse=True)[:ARROWS_AN_ACCOUNT]:
                heappush(waiting, (-amount, account, payee))

    for start in starts:
        reach(start)
    while waiting and -waiting[0][0] >= least and len(chosen) < ARROWS:
        _, payer, payee = heappop(waiting)
        chosen.append((payer, payee))
        reach(payee)
    return chosen


def _box(trace: Trace, account: str) -> Box:
    holder, outcome = trace.walk.holders[account], trace.outcomes[account]
    note = "" if outcome == PASSED else f"{outcome}: {trace.money(holder.held)}"
    return Box.of_account(account, trace.names.get(account), note, marked=account in trace.walk.seeds)
