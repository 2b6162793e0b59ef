"""An alert's two figures: where the money went, and when."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime

from markupsafe import Markup

from moneytrail.model.transfers import Transfer
from moneytrail.reports.drawing import Arrow, Box, draw, flow_label
from moneytrail.reports.html import COLOURS
from moneytrail.views.alert import AlertView

ALIKE, MOST_ARROWS = 8, 40  # boxes with the same neighbours; arrows
BARS = 36
WIDEST = 1_000  # pixels, which shrink to fit beside the queue on a laptop's screen
_ON_THE_WAY = ("source", "intermediary", "destination")


def flow(view: AlertView) -> tuple[Markup, int]:
    """The drawing, and the number of flows too small to be in it. The lesser part of a wide fan is one box."""
    roles, suspects = view.alert.role_of, set(view.alert.suspects)
    boxes: dict[str, Box] = {}

    def key_of(id: str, way: str) -> str:
        account, role = view.accounts[id], roles.get(id, "")
        key = f"{way if account.pseudo else 'account'} {id}"  # cash that is paid in is not the cash that is paid out
        is_marked = id in suspects if suspects else role not in ("", *_ON_THE_WAY)
        boxes.setdefault(key, Box.of_account(id, account.name, role, is_marked))
        return key

    ends = [(key_of(one.sender, "from"), key_of(one.receiver, "to")) for one in view.evidence]
    neighbours, moved = defaultdict[str, set[tuple[str, str]]](set), defaultdict[str, float](float)
    for (payer, payee), transfer in zip(ends, view.evidence, strict=True):
        for own, other, way in ((payer, payee, "to"), (payee, payer, "from")):
            neighbours[own].add((way, other))
            moved[own] += transfer.value
    alike = defaultdict(list)
    for key in sorted(moved, key=lambda key: -moved[key]):
        alike[frozenset(neighbours[key])].append(key)

    box_of = {key: key for key in moved}
    most = ALIKE if len(moved) <= 2 * ALIKE else ALIKE // 2 if len(alike) <= 6 else 2
    for rest in (group[most - 1 :] for group in alike.values() if len(group) > most):
        box_of |= dict.fromkeys(rest, rest[0])
        boxes[rest[0]] = Box(f"{len(rest)} more accounts", marked=any(boxes[key].marked for key in rest))

    flows = defaultdict(list)
    for (payer, payee), transfer in zip(ends, view.evidence, strict=True):
        flows[box_of[payer], box_of[payee]].append(transfer)
    arrows = [Arrow(*pair, flow_label(part), sum(one.value for one in part)) for pair, part in flows.items()]
    largest = set(sorted(arrows, key=lambda arrow: -arrow.weight)[:MOST_ARROWS])
    drawn = [arrow for arrow in arrows if arrow in largest]  # in time order, which puts the first payer on the left
    shown = {key: boxes[key] for arrow in drawn for key in (arrow.source, arrow.target)}
    return draw(f"The flow of money in this {view.alert.typology}", shown, drawn, WIDEST), len(arrows) - len(drawn)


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
        role = roles.get(transfer.sender, "cash and the like" if view.accounts[transfer.sender].pseudo else "others")
        colour = colours.setdefault(role, COLOURS[len(colours) % len(COLOURS)])
        heights[bar] += abs(transfer.value)
        blocks.append((bar, heights[bar], abs(transfer.value), colour, transfer))
    top = max(heights.values()) or 1
    placed = [
        (round(100 * bar / BARS, 2), round(100 - 100 * height / top, 2), round(100 * value / top, 2), colour, one)
        for bar, height, value, colour, one in blocks
    ]
    return Timeline(placed, round(85 / BARS, 2), top, colours, (first, last))
