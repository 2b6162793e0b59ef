"""Accounts and the money between them, drawn from left to right. A long flow wraps as text does.

Graphviz places boxes and curves. It never sees a name: the template writes those, escaped.
"""

import threading
import unicodedata
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from graphlib import TopologicalSorter

import pygraphviz
from markupsafe import Markup

from moneytrail.model.transfers import Transfer, total
from moneytrail.reports.html import render

LONGEST_NAME, LONGEST_ID = 24, 14
WIDEST = 900  # pixels. It still reads at 6 pt on a printed page
NAME_SIZE, NOTE_SIZE, LINE_HEIGHT, PADDING, BETWEEN_LINES = 11.5, 10.5, 13, 10, 14  # pixels, as in page.css
POINTS_AN_INCH = 72
Point = tuple[float, float]
_graphviz = threading.Lock()  # it keeps its state in globals


@dataclass(frozen=True)
class Box:
    name: str
    note: str = ""  # a second line, such as a role
    marked: bool = False
    title: str = ""  # in full, where the name and the note leave something out

    @classmethod
    def of_account(cls, id: str, name: str | None, note: str = "", marked: bool = False) -> "Box":
        """Under a name stands enough of the id to tell two accounts of that name apart."""
        if not name or name == id:
            return cls(shortened_id(id, LONGEST_NAME), note, marked, id)
        return cls(name, " · ".join(filter(None, (shortened_id(id), note))), marked, f"{name}, {id}")

    @property
    def shown_name(self) -> str:
        return self.name if len(self.name) <= LONGEST_NAME else f"{self.name[: LONGEST_NAME - 1].rstrip()}…"

    @property
    def size(self) -> Point:
        width = max(_width(self.shown_name, NAME_SIZE), _width(self.note, NOTE_SIZE), PADDING)
        return round(width + PADDING, 1), (2 if self.note else 1) * LINE_HEIGHT + PADDING / 2


@dataclass(frozen=True)
class Arrow:
    source: str  # keys of boxes
    target: str
    label: str = ""
    weight: float = 1  # shown as thickness


@dataclass(frozen=True)
class Line:
    """A part of the flow, laid out. Its top left corner is at 0, 0."""

    boxes: dict[str, Point]
    arrows: list[tuple[Arrow, Point, list[Point], list[Point]]]  # with its label's place, and the curves to and from it
    width: float
    height: float


def draw(description: str, boxes: Mapping[str, Box], arrows: Sequence[Arrow], widest: float = WIDEST) -> Markup:
    """An SVG of up to some dozens of boxes. `description` is what a screen reader says.

    Where it would be wider than `widest`, the account that ends a line stands again, dashed, on the next.
    """
    column = columns(arrows)
    depth = max(column.values(), default=0) + 1
    for hops in [depth] * (depth <= 6) + [hops for hops in (4, 3, 2, 1) if hops < depth - 1]:
        parts = defaultdict(list)
        for arrow in arrows:
            parts[column[arrow.source] // hops].append(arrow)
        lines = [_lay_out(boxes, parts[number], column, number * hops) for number in sorted(parts)]
        if all(line.width <= widest for line in lines):
            break
    if lone := [key for key in boxes if key not in column]:
        lines.append(_place({key: boxes[key] for key in lone}, [], set()))
    return render(
        "drawing.html",
        description=description,
        boxes=boxes,
        lines=lines,
        gap=BETWEEN_LINES,
        heaviest=max((abs(arrow.weight) for arrow in arrows), default=0) or 1,
    )


def columns(arrows: Sequence[Arrow]) -> dict[str, int]:
    """Each box to the right of all that pay it. Of a circle, the arrow that comes last is the one that leads back."""
    onward, payers = defaultdict[str, set[str]](set), dict[str, set[str]]()
    for arrow in arrows:
        for end in (arrow.source, arrow.target):
            payers.setdefault(end, set())
        if not _leads(onward, arrow.target, arrow.source):
            onward[arrow.source].add(arrow.target)
            payers[arrow.target].add(arrow.source)
    column: dict[str, int] = {}
    for key in TopologicalSorter(payers).static_order():
        column[key] = max((column[payer] + 1 for payer in payers[key]), default=0)
    # One that only pays stands next to its payee, however far along that is.
    return column | {key: min(map(column.__getitem__, onward[key]), default=1) - 1 for key in payers if not payers[key]}


def positions(
    sizes: Mapping[str, Point], pairs: Sequence[tuple[str, str]], gaps: Point, is_down: bool = False
) -> dict[str, Point]:
    """Places for boxes of these sizes, for a caller who draws the arrows. `gaps` are along the flow, then across it."""
    number = {key: place for place, key in enumerate(sizes)}
    with _graphviz:
        graph = _graph(list(sizes.values()), gaps)
        graph.graph_attr.update(rankdir="TB" if is_down else "LR", splines="false", nslimit=2, mclimit=0.5)
        graph.add_edges_from((number[source], number[target]) for source, target in pairs)
        graph.layout("dot")
        return {key: _points(graph.get_node(place).attr["pos"], 0)[0] for key, place in number.items()}


def flow_label(transfers: Sequence[Transfer]) -> str:
    return f"{total(transfers)} ({len(transfers)})" if len(transfers) > 1 else str(total(transfers))


def shortened_id(id: str, longest: int = LONGEST_ID) -> str:
    """Ids differ most at their ends."""
    return id if len(id) <= longest else f"{id[:4]}…{id[-6:]}"


def _leads(onward: Mapping[str, set[str]], start: str, end: str) -> bool:
    reached, frontier = {start}, {start}
    while frontier and end not in reached:
        frontier = {key for last in frontier for key in onward.get(last, ())} - reached
        reached |= frontier
    return end in reached


def _lay_out(boxes: Mapping[str, Box], arrows: list[Arrow], column: Mapping[str, int], first: int) -> Line:
    ends = {end: boxes[end] for arrow in arrows for end in (arrow.source, arrow.target)}
    return _place(ends, arrows, {arrow for arrow in arrows if first <= column[arrow.target] < column[arrow.source]})


def _place(boxes: Mapping[str, Box], arrows: list[Arrow], backward: set[Arrow]) -> Line:
    number = {key: place for place, key in enumerate(boxes)}
    # Each arrow passes through a box for its label, so that labels get room of their own.
    labels = [(max(_width(arrow.label, NOTE_SIZE), 1), LINE_HEIGHT) for arrow in arrows]
    is_one_hop = {arrow.source for arrow in arrows}.isdisjoint(arrow.target for arrow in arrows)
    with _graphviz:
        graph = _graph([*(box.size for box in boxes.values()), *labels], (60 if is_one_hop else 20, 5))
        ends = [[number[arrow.source], number[arrow.target]][:: -1 if arrow in backward else 1] for arrow in arrows]
        for middle, (left, right) in enumerate(ends, len(boxes)):
            graph.add_edge(left, middle, headport="w")
            graph.add_edge(middle, right, tailport="e")
        graph.layout("dot")
        *_, width, height = map(float, graph.graph_attr["bb"].split(","))
        at = [_points(graph.get_node(place).attr["pos"], height)[0] for place in range(len(boxes) + len(arrows))]
        placed = []
        for middle, (arrow, (left, right)) in enumerate(zip(arrows, ends, strict=True), len(boxes)):
            to, on = (_points(graph.get_edge(*pair).attr["pos"], height) for pair in ((left, middle), (middle, right)))
            placed.append((arrow, at[middle], *((on[::-1], to[::-1]) if arrow in backward else (to, on))))
    return Line(dict(zip(boxes, at, strict=False)), placed, width, height)


def _graph(sizes: Sequence[Point], gaps: Point) -> pygraphviz.AGraph:
    across, down = (gap / POINTS_AN_INCH for gap in gaps)
    graph = pygraphviz.AGraph(directed=True, rankdir="LR", ranksep=across, nodesep=down)
    graph.node_attr.update(shape="box", fixedsize="true", label="")
    graph.edge_attr.update(arrowhead="none")
    for place, (width, height) in enumerate(sizes):
        graph.add_node(place, width=width / POINTS_AN_INCH, height=height / POINTS_AN_INCH)
    return graph


def _width(text: str, size: float) -> float:
    """An estimate that holds for the widest of the usual system fonts."""
    return size * sum(map(_ems, text))


@cache
def _ems(letter: str) -> float:
    if unicodedata.east_asian_width(letter) in "WF" or letter in "MWmw…":
        return 1
    return 0.33 if letter in " .,·:()'ijlI" else 0.7 if letter.isupper() else 0.62


def _points(text: str, height: float) -> list[Point]:
    """Graphviz's points, with y turned to grow downwards."""
    pairs = (point.split(",") for point in text.replace("\\\n", "").split())
    return [(round(float(x), 1), round(height - float(y), 1)) for x, y in pairs]
