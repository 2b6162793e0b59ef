"""A picture as Cytoscape takes it: placed boxes, and arrows along which the money runs to the right, or down."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

from moneytrail.desk.picture import Picture
from moneytrail.model.transfers import Transfer
from moneytrail.reports.drawing import Box, Point, flow_label, positions
from moneytrail.runtime.text import counted

GAPS, GAPS_DOWN = (136, 14), (64, 24)  # pixels: a label fits between two columns, or rows
FRAME = (960, 520)  # pixels of the canvas on a laptop
TURN_FROM = 1.2  # how much larger a picture must be for running down
MARGINS = (8, 6)  # pixels that Cytoscape's text needs beyond a box's size


@dataclass(frozen=True)
class Edge:
    id: str
    source: str
    target: str
    label: str = ""
    width: float = 1


def elements(picture: Picture) -> list[dict[str, Any]]:
    """Accounts are a0, a1... and flows f0, f1..., as in graph.html. Other boxes have an account's id before a dash."""
    key = {id: f"a{number}" for number, id in enumerate(picture.accounts)}
    boxes = {key[id]: (Box.of_account(id, one.name), _kind(picture, id)) for id, one in picture.accounts.items()}
    # Cash that is paid out is not the cash that is paid in, so it has a box of its own.
    payee, payers = dict(key), {flow.ends[0] for flow in picture.flows}
    for id in (flow.ends[1] for flow in picture.flows):
        if picture.accounts[id].pseudo and id in payers:
            payee[id] = f"{key[id]}-paid"
            boxes[payee[id]] = boxes[key[id]]
    heaviest = max((abs(flow.value) for flow in picture.flows), default=0) or 1
    hidden = picture.undrawn.union(flow.ends for flows in picture.folds.values() for flow in flows)
    edges = []
    for number, flow in enumerate(picture.flows):
        if flow.ends in hidden:
            continue
        width = 1 + 4 * (abs(flow.value) / heaviest) ** 0.5
        edges.append(Edge(f"f{number}", key[flow.ends[0]], payee[flow.ends[1]], flow_label(flow.transfers), width))

    def add_several(id: str, is_payer: bool, count: int, adjective: str, transfers: Sequence[Transfer] = ()) -> None:
        noun = f"{adjective} {'payee' if is_payer else 'payer'}"
        several = f"{key[id]}-{noun.replace(' ', '-')}"
        boxes[several] = Box(counted(count, noun)), "rest folded" if transfers else "rest"
        ends = (key[id], several) if is_payer else (several, payee[id])
        edges.append(Edge(f"to-{several}", *ends, flow_label(transfers) if transfers else ""))

    for (id, is_payer), count in picture.others.items():
        add_several(id, is_payer, count, "more")
    for (id, is_payer), flows in picture.folds.items():
        add_several(id, is_payer, len(flows), "smaller", [one for flow in flows for one in flow.transfers])
    joined = {end for edge in edges for end in (edge.source, edge.target)}
    return _placed({id: box for id, box in boxes.items() if id in joined or not hidden}, edges)


def _kind(picture: Picture, id: str) -> str:
    """Its class in graph.js."""
    if id in picture.marked:
        return "marked"
    return "cash" if picture.accounts[id].pseudo else "alerted" if id in picture.alerts else ""


def _placed(boxes: dict[str, tuple[Box, str]], edges: list[Edge]) -> list[dict[str, Any]]:
    sizes = {id: (box.size[0] + MARGINS[0], box.size[1] + MARGINS[1]) for id, (box, _) in boxes.items()}
    pairs = [(edge.source, edge.target) for edge in edges]
    at, way = positions(sizes, pairs, GAPS), ""
    if (wanted := TURN_FROM * _zoom(at, sizes)) <= 1:  # a long, thin chain is too small from left to right
        turned = positions(sizes, pairs, GAPS_DOWN, is_down=True)
        at, way = (turned, "down") if _zoom(turned, sizes) >= wanted else (at, way)
    nodes = [
        {
            "data": {"id": id, "label": f"{box.shown_name}\n{box.note}".strip(), "w": sizes[id][0], "h": sizes[id][1]},
            "classes": kind,
            "position": {"x": at[id][0], "y": at[id][1]},
        }
        for id, (box, kind) in boxes.items()
    ]
    return [*nodes, *({"data": asdict(edge), "classes": way} for edge in edges)]


def _zoom(at: dict[str, Point], sizes: dict[str, Point]) -> float:
    """At which the whole picture fits the frame."""
    ends = ([at[id][axis] + side * sizes[id][axis] for id in at for side in (-0.5, 0.5)] for axis in (0, 1))
    return min(room / (max(places) - min(places)) for room, places in zip(FRAME, ends, strict=True))
