"""One payment may be seen several times: in a ledger, as an order, on the wire, and on either party's statement.

Each such line is a sighting. Sightings with the same accounts, amount and currency become one transfer when they are
of different views and close in time. The transfer remembers its sightings, so files may come in any order, and again.
"""

import hashlib
import re
from collections import defaultdict, deque
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import count, groupby, islice
from operator import itemgetter
from typing import Any, NamedTuple

from moneytrail.ledger.identifiers import generated_id
from moneytrail.loaders.errors import UnclearError, quoted
from moneytrail.loaders.formats.messages import LEDGER, REACH, VIEWS
from moneytrail.loaders.staging.lines import Lines, Source
from moneytrail.loaders.staging.overlaps import SAME_OR_SEPARATE

DAY = 86_400 * 10**6  # microseconds
LONGEST_DELAY = REACH * DAY
SEPARATOR = "\x1f"  # between the items of a line's `sighting`
_BATCH = 100_000


class Sighting(NamedTuple):
    view: str
    key: str  # the line's own hash and occurrence, or the id of a ledger's row
    at: int
    own_id: str | None = None


@dataclass
class Transfer:
    id: str
    at: int
    sightings: list[tuple[str, str]] = field(default_factory=list)  # view and key

    @property
    def views(self) -> set[str]:
        return {view for view, _ in self.sightings}


class Origin(NamedTuple):
    """Where a sighting comes from."""

    number: int  # of the import
    name: str
    first: int  # the days that its file covers
    last: int
    reference: str | None


def match(
    core: str,
    sightings: Collection[Sighting],
    stored: Iterable[Transfer],
    may_join: Callable[[Sighting, Transfer], bool] = lambda *_: True,
) -> dict[Sighting, Transfer]:
    """The transfer of each sighting. All of them share one `core`: accounts, amount and currency."""
    transfers = list(stored)
    taken = {transfer.id for transfer in transfers}
    seen = {seen: transfer for transfer in transfers for seen in transfer.sightings}
    found = {sighting: seen[sighting[:2]] for sighting in sightings if sighting[:2] in seen}
    fresh = sorted({sighting for sighting in sightings if sighting not in found}, key=lambda s: (s.at, s.key))
    numbers: dict[int, Iterator[int]] = defaultdict(lambda: count(1))
    for view in VIEWS:
        waiting = [sighting for sighting in fresh if sighting.view == view]
        for sighting, transfer in _pairs(view, waiting, transfers) if waiting and transfers else ():
            if may_join(sighting, transfer):
                found[sighting] = transfer
                transfer.sightings.append(sighting[:2])
        for sighting in (sighting for sighting in waiting if sighting not in found):
            # The id says nothing of the view, so that it is the same whichever statement comes first.
            digest = int(hashlib.sha1(f"{core}{sighting.at}".encode()).hexdigest()[:15], 16)
            ids = (generated_id(sighting.at // 10**6, digest, number) for number in numbers[sighting.at])
            new_id = sighting.own_id or next(candidate for candidate in ids if candidate not in taken)
            found[sighting] = Transfer(new_id, sighting.at, [sighting[:2]])
            transfers.append(found[sighting])
    return found


def _pairs(view: str, waiting: list[Sighting], transfers: list[Transfer]) -> Iterator[tuple[Sighting, Transfer]]:
    """Pair by own id, then within a day, and then across the days that a payment may take. Earliest first."""
    free = sorted((transfer for transfer in transfers if view not in transfer.views), key=lambda t: (t.at, t.id))
    by_id = {transfer.id: transfer for transfer in free}
    rest = []
    for sighting in waiting:
        if sighting.own_id in by_id:
            yield sighting, by_id.pop(sighting.own_id)
        else:
            rest.append(sighting)
    earlier = set(VIEWS[: VIEWS.index(view)])
    for is_after, (least, most) in (
        (None, (1 - DAY, DAY - 1)),
        (True, (0, LONGEST_DELAY)),
        (False, (-LONGEST_DELAY, 0)),
    ):
        queue = deque(t for t in free if view not in t.views and is_after in (None, bool(earlier & t.views)))
        waiting, rest = rest, []
        for sighting in waiting:
            while queue and sighting.at - queue[0].at > most:
                queue.popleft()
            if queue and sighting.at - queue[0].at >= least:
                yield sighting, queue.popleft()
            else:
                rest.append(sighting)


def join_sightings(lines: Lines, sources: Sequence[Source]) -> None:
    """Give each sighting the id and time of its transfer. Lines that share a transfer then share an id."""
    stage = lines.stage
    core = "sender, receiver, amount, currency"
    sighted = f"SELECT {core} FROM fresh WHERE view NOT NULL UNION SELECT {core} FROM stored WHERE sightings <> []"
    if not stage.value(f"SELECT 1 FROM ({sighted}) LIMIT 1"):
        return
    # Of a ledger's many rows, only those that look like some statement's line or message take part.
    by_core = f"""SELECT concat_ws(chr(31), {core}, '') AS core, place, view, key, epoch_us("at"),
            if(view = '{LEDGER}' OR place IS NULL, id, own_id),
            number, name, epoch_us(first) // {DAY}, epoch_us(last) // {DAY}, reference
        FROM seen SEMI JOIN ({sighted}) USING ({core}) JOIN sources USING (number, rank) ORDER BY core, rank"""
    by_number, groups = {source.record.id: source for source in sources}, groupby(stage.stream(by_core), itemgetter(0))
    matched = (result for shared, group in groups for result in _match_rows(shared, group, by_number))
    names = ("place", "id", "at", "view", "key", "is_stored")
    stage.create("matched", 'place BIGINT, id VARCHAR, "at" BIGINT, view VARCHAR, key VARCHAR, is_stored BOOLEAN')
    while results := list(islice(matched, _BATCH)):
        stage.run(f"INSERT INTO matched BY NAME FROM {stage.offer_rows(names, results)}")
    lines.add(["own_id", "view", "sighting", "marks"])
    stage.run(
        """UPDATE lines SET own_id = matched.id, "at" = make_timestamp(matched."at"), view = matched.view,
            known = is_stored,
            sighting = concat_ws($apart, matched.view || ':' || matched.key, replace(marks, ' ', $apart))
        FROM matched WHERE lines.rowid = matched.place""",
        apart=SEPARATOR,
    )


def _match_rows(core: str, rows: Iterable[tuple[Any, ...]], sources: dict[int, Source]) -> Iterator[tuple[Any, ...]]:
    sightings: dict[int, Sighting] = {}
    stored: dict[str, Transfer] = {}
    origins: dict[tuple[str, str], Origin] = {}
    for _, place, view, key, at, known_id, *origin in rows:
        origins.setdefault((view, key), Origin(*origin))
        if place is None:
            stored.setdefault(known_id, Transfer(known_id, at)).sightings.append((view, key))
        else:
            sightings[place] = Sighting(view, key, at, known_id)

    def may_join(sighting: Sighting, transfer: Transfer) -> bool:
        """On another day, in a file of another time, and with no word in common, it may be another payment."""
        own, other = origins[sighting[:2]], origins[transfer.sightings[0]]
        if abs(sighting.at - transfer.at) < DAY or (own.first <= other.last and other.first <= own.last):
            return True
        words = [set(re.findall(r"\w{2,}", (origin.reference or "").casefold())) for origin in (own, other)]
        if not all(words) or words[0] & words[1]:
            return True
        if answer := sources[own.number].overlap:
            return answer == "same"
        sender, receiver, amount, currency, _ = core.split(SEPARATOR)[-5:]
        raise UnclearError(
            f"{own.name} and {other.name} each have {amount} {currency} from {sender} to {receiver}, "
            f"{abs(sighting.at - transfer.at) // DAY} days apart: {quoted(str(own.reference))} and "
            f"{quoted(str(other.reference))}.",
            *SAME_OR_SEPARATE,
        )

    found = match(core, sightings.values(), stored.values(), may_join)
    for place, sighting in sightings.items():
        transfer = found[sighting]
        # A ledger's row that is its own transfer stays as it is, and so is checked for conflicts like any other.
        if (sighting.view, sighting.own_id) != (LEDGER, transfer.id):
            yield place, transfer.id, transfer.at, sighting.view, sighting.key, transfer is stored.get(transfer.id)
