"""An alert's two figures: where the money went, and when."""

from collections import defaultdict
from dataclasses import dataclass, replace
from datetime import datetime

from markupsafe import Markup

from moneytrail.model.transfers import Transfer, total
from moneytrail.reports.charts import COLOURS
from moneytrail.reports.drawing import Arrow, Box, draw
from moneytrail.views.alert import AlertView

ALIKE, MOST_ARROWS = 10, 48  # boxes with the same neighbours; arrows
HOPS_A_LINE, NAME_LETTERS, BARS = 3, 14, 36
GAPS = (0.35, 1.7, 0.5, 0.3)  # inches between columns, by the number of hops, so that a drawing fills its place
_ON_THE_WAY = ("source", "intermediary", "destination")


def flow(view: AlertView) -> tuple[Markup, int]:
    """The drawing, and the number of flows too small to be in it. The lesser part of a wide fan is one box."""
    roles, names = view.alert.role_of, {member.account.id: member.account.name for member in view.members}
    neighbours, moved = defaultdict[str, set[tuple[str, str]]](set), defaultdict[str, float](float)
    for transfer in view.evidence:
        for own, other, way in (
            (transfer.sender, transfer.receiver, "to"),
            (transfer.receiver, transfer.sender, "from"),
        ):
            neighbours[own].add((way, other))
            moved[own] += transfer.value
    alike = defaultdict(list)
    for account in sorted(moved, key=lambda account: -moved[account]):
        alike[frozenset(neighbours[account])].append(account)

    box_of = {account: account for account in moved}
    boxes = {account: _box(account, names.get(account), roles.get(account, "")) for account in moved}
    for rest in (group[ALIKE - 1 :] for group in alike.values() if len(group) > ALIKE):
        box_of |= dict.fromkeys(rest, rest[0])
        boxes[rest[0]] = Box(f"{len(rest)} more accounts", roles.get(rest[0], ""))

    flows = defaultdict(list)
    for transfer in view.evidence:
        flows[box_of[transfer.sender], box_of[transfer.receiver]].append(transfer)
    arrows = [Arrow(*pair, _label(part), sum(one.value for one in part)) for pair, part in flows.items()]
    largest = set(sorted(arrows, key=lambda arrow: -arrow.weight)[:MOST_ARROWS])
    drawn = [arrow for arrow in arrows if arrow in largest]  # in time order, which puts the first payer on the left
    boxes, drawn, hops = _in_lines(boxes, drawn)
    gaps = GAPS[min(hops, HOPS_A_LINE)], 0.3 if hops > HOPS_A_LINE and len(drawn) < 16 else 0.08
    return draw(f"The flow of money in this {view.alert.typology}", boxes, drawn, gaps), len(arrows) - len(drawn)


def _box(account: str, name: object, role: str) -> Box:
    note = f"{str(name)[:NAME_LETTERS]}, {role}" if name else role
    return Box(account, note, marked=role not in ("", *_ON_THE_WAY))


def _in_lines(boxes: dict[str, Box], arrows: list[Arrow]) -> tuple[dict[str, Box], list[Arrow], int]:
    """A long flow wraps as text does: the account that ends a line stands again at the start of the next."""
    hops: dict[str, int] = {}
    for arrow in arrows:
        hops.setdefault(arrow.target, hops.setdefault(arrow.source, 0) + 1)
    per_line = HOPS_A_LINE if max(hops.values()) > HOPS_A_LINE else len(hops)
    placed, seen, wrapped = dict[str, Box](), set[str](), []
    for arrow in sorted(arrows, key=lambda arrow: hops[arrow.source] // per_line):
        source, target = (f"{hops[arrow.source] // per_line} {end}" for end in (arrow.source, arrow.target))
        for key, account in ((source, arrow.source), (target, arrow.target)):
            placed.setdefault(key, replace(boxes[account], note="(as above)") if account in seen else boxes[account])
            seen.add(account)
        wrapped.append(replace(arrow, source=source, target=target))
    # Graphviz stacks the lines from the bottom up.
    return dict(sorted(placed.items(), key=lambda item: -int(item[0].split()[0]))), wrapped, max(hops.values())


@dataclass(frozen=True)
class Timeline:
    """Stacked bars in percent of the figure. Matplotlib is too slow for hundreds of them."""

    blocks: list[tuple[float, float, float, str, Transfer]]  # x, y, height and colour
    width: float
    top: float  # the money of the highest bar
    colours: dict[str, str]  # by the payer's role
    span: tuple[datetime, datetime]


def timeline(view: AlertView) -> Timeline:
    evidence, roles = view.evidence, view.alert.role_of
    first, last = evidence[0].timestamp, evidence[-1].timestamp
    colours: dict[str, str] = {}
    heights, blocks = defaultdict[int, float](float), []
    for transfer in evidence:
        bar = round((transfer.timestamp - first) / (last - first) * (BARS - 1)) if last > first else BARS // 2
        role = roles.get(transfer.sender, transfer.sender)
        colour = colours.setdefault(role, COLOURS[len(colours) % len(COLOURS)])
        heights[bar] += abs(transfer.value)
        blocks.append((bar, heights[bar], abs(transfer.value), colour, transfer))
    top = max(heights.values()) or 1
    placed = [
        (round(100 * bar / BARS, 2), round(100 - 100 * height / top, 2), round(100 * value / top, 2), colour, one)
        for bar, height, value, colour, one in blocks
    ]
    return Timeline(placed, round(85 / BARS, 2), top, colours, (first, last))


def _label(transfers: list[Transfer]) -> str:
    return f"{total(transfers)} ({len(transfers)})" if len(transfers) > 1 else str(total(transfers))
