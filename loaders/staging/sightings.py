"""One payment may be seen several times: in a ledger, as an order, on the wire, and on either party's statement.

Each such line is a sighting. Sightings with the same accounts, amount and currency become one transfer when they are
of different views and close in time. The transfer remembers its sightings, so files may come in any order, and again.
"""

import hashlib
from collections import defaultdict, deque
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import count, groupby, islice
from operator import itemgetter
from typing import Any, NamedTuple

from moneytrail.database import Database
from moneytrail.ledger.identifiers import generated_id
from moneytrail.ledger.imports import Import
from moneytrail.loaders.accounts.aliases import rename_accounts
from moneytrail.loaders.formats.messages import LEDGER, VIEWS
from moneytrail.loaders.staging.lines import Lines
from moneytrail.loaders.staging.stage import Stage

DAY = 86_400 * 10**6  # microseconds
LONGEST_DELAY = 4 * DAY  # from Thursday to Monday
_BATCH = 100_000
_SIGHTED = 'sender VARCHAR, receiver VARCHAR, amount DOUBLE, currency VARCHAR, id VARCHAR, "at" BIGINT, keys VARCHAR[]'


class Sighting(NamedTuple):
    view: str
    key: str  # the line's own hash and occurrence, or the id of a ledger's row
    at: int
    own_id: str | None = None


@dataclass
class Transfer:
    id: str
    at: int
    sightings: dict[str, str] = field(default_factory=dict)  # view -> key


def match(core: str, sightings: Collection[Sighting], stored: Iterable[Transfer]) -> dict[Sighting, Transfer]:
    """The transfer of each sighting. All of them share one `core`: accounts, amount and currency."""
    transfers = list(stored)
    taken = {transfer.id for transfer in transfers}
    seen = {(view, key): transfer for transfer in transfers for view, key in transfer.sightings.items()}
    found = {sighting: seen[sighting[:2]] for sighting in sightings if sighting[:2] in seen}
    fresh = sorted({sighting for sighting in sightings if sighting not in found}, key=lambda s: (s.at, s.key))
    numbers: dict[int, Iterator[int]] = defaultdict(lambda: count(1))
    for view in VIEWS:
        waiting = [sighting for sighting in fresh if sighting.view == view]
        for sighting, transfer in _pairs(view, waiting, transfers) if waiting and transfers else ():
            found[sighting], transfer.sightings[view] = transfer, sighting.key
        for sighting in (sighting for sighting in waiting if sighting not in found):
            # The id says nothing of the view, so that it is the same whichever statement comes first.
            digest = int(hashlib.sha1(f"{core}{sighting.at}".encode()).hexdigest()[:15], 16)
            ids = (generated_id(sighting.at // 10**6, digest, number) for number in numbers[sighting.at])
            new_id = sighting.own_id or next(candidate for candidate in ids if candidate not in taken)
            found[sighting] = Transfer(new_id, sighting.at, {view: sighting.key})
            transfers.append(found[sighting])
    return found


def _pairs(view: str, waiting: list[Sighting], transfers: list[Transfer]) -> Iterator[tuple[Sighting, Transfer]]:
    """Pair by own id, then within a day, and then across the days that a payment may take. Earliest first."""
    free = sorted((transfer for transfer in transfers if view not in transfer.sightings), key=lambda t: (t.at, t.id))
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
        queue = deque(
            t for t in free if view not in t.sightings and is_after in (None, bool(earlier & t.sightings.keys()))
        )
        waiting, rest = rest, []
        for sighting in waiting:
            while queue and sighting.at - queue[0].at > most:
                queue.popleft()
            if queue and sighting.at - queue[0].at >= least:
                yield sighting, queue.popleft()
            else:
                rest.append(sighting)


def join_sightings(lines: Lines, db: Database | None, records: Sequence[Import]) -> None:
    """Give each sighting the id and time of its transfer. Lines that share a transfer then share an id."""
    stage = lines.stage
    spans = [record.span for record in records if record.sighted and record.span]
    if not spans and not (lines.has("view") and stage.value("SELECT 1 FROM accepted WHERE view NOT NULL LIMIT 1")):
        return
    stage.create("sighted", _SIGHTED)
    if db:
        _fetch_sighted(stage, db, spans)
    core = "concat_ws(chr(31), sender, receiver, amount, currency, '') AS core"
    # Of a ledger's many rows, only those that look like some statement's line or message take part.
    by_core = f"""FROM (
            SELECT {core}, place, coalesce(view, '{LEDGER}') AS view,
                if(view IS NULL, id, lower(hex(digest)) || '-' || occurrence) AS key, epoch_us("at") AS "at",
                if(view IS NULL, id, own_id) AS own_id, NULL AS keys FROM accepted
            UNION ALL SELECT {core}, NULL, NULL, NULL, "at", id, keys FROM sighted)
        SEMI JOIN (SELECT {core} FROM accepted WHERE view NOT NULL UNION SELECT {core} FROM sighted WHERE keys <> [])
        USING (core) ORDER BY core"""
    rows = (row for batch in stage.batches(by_core, _BATCH) for row in zip(*batch.values(), strict=True))
    matched = (result for shared, group in groupby(rows, itemgetter(0)) for result in _match_rows(shared, group))
    stage.create("matched", 'place BIGINT, id VARCHAR, "at" BIGINT, view VARCHAR, key VARCHAR')
    while results := list(islice(matched, _BATCH)):
        columns = zip(*results, strict=True)
        stage.insert("matched", dict(zip(("place", "id", "at", "view", "key"), columns, strict=True)))
    if stage.value("SELECT count(*) FROM matched"):
        lines.add(["own_id", "view", "sighting"])
        stage.run("""UPDATE lines SET own_id = matched.id, "at" = make_timestamp(matched."at"), view = matched.view,
            sighting = matched.view || ':' || matched.key FROM matched WHERE lines.rowid = matched.place""")


def _fetch_sighted(stage: Stage, db: Database, spans: list[tuple[int, int]]) -> None:
    """The stored transfers that the lines could be sightings of. Earlier sightings lie in the `spans`."""
    reach = LONGEST_DELAY // DAY
    sighted_days = {day for first, last in spans for day in range(first // 86_400, last // 86_400 + 1)}
    near = f"""SELECT day, coalesce(list(DISTINCT sender) FILTER (sender NOT NULL), []) AS senders,
            bool_or(sender IS NULL) AS every
        FROM (SELECT sender, own_day + unnest(range({-reach}, {reach + 1})) AS day FROM (
            SELECT DISTINCT unnest(if(view IS NULL, [NULL], [sender, coalesce(sender_as, sender)])) AS sender,
                epoch_us("at") // {DAY} AS own_day FROM accepted))
        WHERE sender NOT NULL OR day IN (SELECT unnest($days::BIGINT[])) GROUP BY ALL"""
    for batch in stage.batches(near, 16, days=list(sighted_days)):
        for day, senders, every in zip(*batch.values(), strict=True):
            [stored] = db.read("loaders/sighted_on_day", day=day, senders=senders, every=every)
            if stored["id"]:
                stage.insert("sighted", stored)
    rename_accounts(stage, "sighted")


def _match_rows(core: str, rows: Iterable[tuple[Any, ...]]) -> Iterator[tuple[int, str, int, str, str]]:
    sightings, stored = {}, []
    for _, place, view, key, at, known_id, keys in rows:
        if place is None:
            stored.append(Transfer(known_id, at, dict(seen.split(":", 1) for seen in keys) or {LEDGER: known_id}))
        else:
            sightings[place] = Sighting(view, key, at, known_id)
    found = match(core, sightings.values(), stored)
    for place, sighting in sightings.items():
        transfer = found[sighting]
        # A ledger's row that is its own transfer stays as it is, and so is checked for conflicts like any other.
        if (sighting.view, sighting.own_id) != (LEDGER, transfer.id):
            yield place, transfer.id, transfer.at, sighting.view, sighting.key
