"""Files that overlap: one payment in two exports is one transfer, and two like payments are two.

Rows with the same content have the same key, and need nothing here. This is about the rest: one UETR with other
amounts, one payment in other words, and pages that each hold payments which are identical. What references or the
files themselves do not prove, the user is asked.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from itertools import groupby, islice
from operator import attrgetter, itemgetter

from moneytrail.ledger.identifiers import NO_COUNTERPARTY
from moneytrail.loaders.errors import Choice, UnclearError, quoted
from moneytrail.loaders.formats.messages import (
    BALANCE,
    CREDIT,
    DEBIT,
    ENTRY,
    LEAST_KEPT,
    LEDGER,
    REACH,
    REFERENCE,
    UETR,
    VIEWS,
)
from moneytrail.loaders.staging.lines import Lines, Source
from moneytrail.loaders.staging.stage import Stage, query
from moneytrail.loaders.staging.stored import local_time
from moneytrail.model.money import Money
from moneytrail.runtime.text import counted

SAME_OR_SEPARATE = (
    Choice("they are the same payments", overlap="same"),
    Choice("they are other ones", overlap="separate"),
)
_CHANCE = 0.05  # the share of two files' rows that may be alike by chance
_MOST_NOTES = 5
_MOST_TRIED = 50  # candidates for one line
_FIELDS = """place, number, rank, layout, view, key, id, own_id, sender, receiver, "at", amount, currency, type,
    reference, marks, imports"""


@dataclass(eq=False)
class Seen:
    """A row of the view `seen`."""

    place: int | None
    number: int
    rank: int
    layout: str
    view: str
    key: str
    id: str
    own_id: str | None
    sender: str
    receiver: str
    at: datetime
    amount: float
    currency: str
    type: str | None
    reference: str | None
    marks: list[str]
    imports: list[int]
    has_clock: bool

    def marked(self, *kinds: str) -> set[str]:
        return {mark for mark in self.marks if mark.partition(":")[0] in kinds}

    @property
    def references(self) -> set[str]:
        """A ledger's ids say nothing here: the same id is the same key."""
        own = {f"{REFERENCE}:{self.own_id.casefold()}"} if self.own_id and self.view != LEDGER else set()
        return self.marked(UETR, REFERENCE) | own

    @property
    def is_numbered(self) -> bool:
        return bool(self.own_id or self.references)

    @property
    def wording(self) -> str:
        return quoted(" ".join(filter(None, (self.own_id, self.type, self.reference))))

    def __str__(self) -> str:
        return f"{self.sender} to {self.receiver}, {Money.of(self.amount, self.currency)} on {self.at:%Y-%m-%d}"


Pair = tuple[Seen, Seen]  # a line, and the earlier sighting that it repeats


def settle_overlaps(lines: Lines, sources: Sequence[Source], zone: str) -> None:
    stage, by_number = lines.stage, {source.record.id: source for source in sources}
    clock = f"{local_time(stage, zone)}::TIME <> TIME '00:00' AS has_clock"
    if lines.has("marks"):
        uetr = f"list_filter(marks, lambda mark: mark LIKE '{UETR}:%')[1]"
        groups = _groups(stage, f"SELECT {uetr} AS look, {_FIELDS}, {clock} FROM seen")
        _adopt(lines, [pair for group in groups for pair in _legs(group, by_number)])
    stage.run("""CREATE OR REPLACE TABLE shared_days AS SELECT day FROM (SELECT number, file, unnest(generate_series(
            first::DATE - 1, last::DATE + 1, INTERVAL 1 DAY))::DATE AS day FROM sources)
        GROUP BY day HAVING count(*) > 1 AND count(file) > 0""")
    if not stage.value("SELECT count(*) FROM shared_days"):
        return
    # A statement's other party may be a name in one export, a number in the next, and absent in a third.
    stage.run(f"""CREATE OR REPLACE TABLE near AS SELECT concat_ws(chr(31), view, {local_time(stage, zone)}::DATE,
            amount, currency, if(view = '{CREDIT}', '', sender), if(view = '{DEBIT}', '', receiver)) AS look,
            {_FIELDS}, {clock}
        FROM seen WHERE "at"::DATE IN (FROM shared_days)""")
    separate = _pages(stage, by_number)
    reused = """SELECT DISTINCT mine.number FROM seen AS mine
        JOIN (SELECT id, amount, number FROM seen UNION SELECT id, amount, NULL FROM stored) AS other
            ON mine.own_id = other.id AND mine.amount <> other.amount
        WHERE mine.rank > 0 AND other.number IS DISTINCT FROM mine.number"""
    reusing = set(stage.values(reused) if lines.has("own_id") else ())
    same: list[Pair] = []
    doubtful: dict[int, list[Pair]] = defaultdict(list)
    for group in _groups(stage, "FROM near", "count(DISTINCT key) > 1 AND count(DISTINCT (rank, number)) > 1"):
        for line, other, is_proven in _lookalikes(group, by_number, reusing):
            (same if is_proven else doubtful[line.number]).append((line, other))
    same += [pair for number, pairs in doubtful.items() if _are_same(stage, by_number[number], pairs) for pair in pairs]
    _adopt(lines, same)
    for source, places in separate:  # their hash becomes this file's own
        salted = f"xor(digest, {stage.bind(int(source.record.sha256[:15], 16))}::UBIGINT)"
        stage.run(f"UPDATE lines SET digest = {salted} WHERE rowid IN (SELECT unnest($places))", places=places)
    stage.run("DROP TABLE near")


def _groups(stage: Stage, rows: str, having: str = "count(*) > 1") -> Iterator[list[Seen]]:
    """The rows that share a `look`, where some are fresh."""
    alike = f"""WITH alike AS ({rows}) FROM alike SEMI JOIN (SELECT look FROM alike GROUP BY 1
        HAVING max(rank) > 0 AND {having}) USING (look) ORDER BY look, rank, "at", key"""
    return ([Seen(*row[1:]) for row in group] for _, group in groupby(stage.stream(alike), itemgetter(0)))


def _legs(group: list[Seen], sources: dict[int, Source]) -> Iterator[Pair]:
    """Lines with one UETR are one payment, at its stored amount, or else at that of its earliest stage."""
    first, *others = sorted(group, key=lambda one: (one.rank > 0, VIEWS.index(one.view), -one.amount, one.at, one.key))
    in_view = {first.view: first}
    for line in others:
        is_near = abs(line.at - first.at) <= timedelta(days=REACH)
        least, most = sorted((line.amount, first.amount))
        is_as_much = line.currency != first.currency or least >= LEAST_KEPT * most
        shares_party = line.sender == first.sender or line.receiver == first.receiver
        if is_near and is_as_much and (shares_party or (line.view == first.view and line.sender != first.receiver)):
            model = in_view.setdefault(line.view, line)
            if line.rank:
                yield line, replace(first, view=model.view, key=model.key) if model is not first else first
            notes = sources[line.number].table.notes if line.rank else []
            if (line.amount, line.currency) != (first.amount, first.currency) and len(notes) < _MOST_NOTES:
                paid = Money.of(first.amount, first.currency)
                notes.append(f"Counted {line} as a leg of the payment of {paid} with its UETR.")


def _pages(stage: Stage, sources: dict[int, Source]) -> list[tuple[Source, list[int]]]:
    """Identical rows where one file ends and another begins are an overlap, or more such payments on a new page."""
    kinds = {"entry": ENTRY, "balance": BALANCE, "named": [UETR, REFERENCE]}
    touching = stage.rows(query("touching_files"), views=list(VIEWS), **kinds)
    separate: dict[int, set[int]] = defaultdict(set)
    for number, name, at, places, different, at_edge, are_telling, *proofs in touching:
        source, (have_entries, share_entries, balances_differ, are_alone) = sources[number], proofs
        # Other balances show other payments, unless the bank may have put that moment's rows in another order.
        have_entries |= balances_differ and are_alone and not source.overlap
        # An export by dates repeats the whole of that moment. Several different rows do not repeat by chance.
        is_overlap = len(places) == at_edge and (different > 2 or (different == len(places) and are_telling))
        is_overlap &= not balances_differ
        answer = ("same" if share_entries else "separate") if have_entries else "same" if is_overlap else source.overlap
        if answer is None and not source.is_reread:
            raise UnclearError(
                f"{source.table.name} and {name} meet on {at:%Y-%m-%d}, and both have "
                f"{counted(len(places), 'identical row')} there. Two exports may overlap, but two pages do not.",
                *SAME_OR_SEPARATE,
            )
        if answer == "separate" or (source.overlap == "separate" and not have_entries):
            separate[number].update(places)
    return [(sources[number], list(places)) for number, places in separate.items()]


_LIKENESS: tuple[Callable[[Seen], Iterable[Hashable]], ...] = (  # the closest first
    lambda one: [(mark, one.sender, one.receiver) for mark in sorted(one.references)],
    lambda one: sorted(one.references),
    lambda one: [(one.sender, one.receiver, one.at, one.type, one.reference)],
    lambda one: [(one.sender, one.receiver, one.at)],
    lambda one: [(one.sender, one.receiver)],
    lambda one: [()],
)


def _lookalikes(group: list[Seen], sources: dict[int, Source], reusing: set[int]) -> Iterator[tuple[Seen, Seen, bool]]:
    """Pair each file's lines with earlier sightings of the same day, account and amount, and say if that is proven."""
    earlier: dict[str, Seen] = {}  # by key
    for rank, rows in groupby(group, attrgetter("rank")):
        own = {row.key: row for row in rows}
        waiting = [row for key, row in own.items() if key not in earlier]
        free = {key: row for key, row in earlier.items() if key not in own}
        for likeness in _LIKENESS if rank else ():
            index: dict[Hashable, dict[str, Seen]] = defaultdict(dict)
            for other in free.values() if waiting else ():
                for value in likeness(other):
                    index[value][other.key] = other
            lines, waiting = waiting, []
            for line in lines:
                candidates = (other for value in likeness(line) for other in index[value].values() if other.key in free)
                judged = (
                    (other, _is_proven(line, other, sources[line.number], reusing))
                    for other in islice(candidates, _MOST_TRIED)
                )
                if found := next(((other, proof) for other, proof in judged if proof is not None), None):
                    for value in likeness(free.pop(found[0].key)):
                        del index[value][found[0].key]
                    yield line, *found
                else:
                    waiting.append(line)
        earlier |= {row.key: row for row in waiting}


def _is_proven(line: Seen, other: Seen, source: Source, reusing: set[int]) -> bool | None:
    """True if they are one payment, False if they may be, and None if they are two."""
    content = attrgetter("sender", "receiver", "at", "type", "reference")
    if source.is_reread:
        return content(line) == content(other) or None
    if line.references & other.references or line.number in other.imports:
        return True
    if (line.has_clock and other.has_clock and line.at != other.at) or (line.marked(UETR) and other.marked(UETR)):
        return None
    if _differ(line.sender, other.sender) or _differ(line.receiver, other.receiver):
        return None
    if line.is_numbered and other.is_numbered and line.layout == other.layout and line.number not in reusing:
        return None  # one system gave them different numbers
    return content(line) == content(other) and not (line.is_numbered or other.is_numbered)


def _number(account: str) -> str:
    """An account's digits; none for a name or a stand-in."""
    digits = "" if account.startswith(NO_COUNTERPARTY) else re.sub(r"\D", "", account.rpartition("/")[2])
    return digits.lstrip("0")


def _differ(one: str, other: str) -> bool:
    """An IBAN holds its account's number."""
    return not (_number(one) in _number(other) or _number(other) in _number(one))


def _are_same(stage: Stage, source: Source, pairs: list[Pair]) -> bool:
    """Judge a file's lookalikes together: by how much of it they are, in the time that the other files cover."""
    others = list({other.number for _, other in pairs})
    places = [line.place for line, _ in pairs]
    [(names, theirs, rows, twins)] = stage.rows(
        query("shared_time"), others=others, own=source.record.id, places=places
    )
    line, other = pairs[0]
    evidence = (
        f"{source.table.name}: {len(pairs):,} of its {counted(rows, 'row')} in the time that {names} covers "
        f"match payments there in day, account and amount, but not in wording or id. The first is {line}: "
        f"{line.wording} against {other.wording}."
    )
    is_whole = len(pairs) + twins == rows and twins + len({line.amount for line, _ in pairs}) > 1
    is_chance = len(pairs) + twins <= _CHANCE * min(rows, theirs) and not (line.has_clock and other.has_clock)
    if not (source.overlap or is_whole or is_chance):
        raise UnclearError(evidence, *SAME_OR_SEPARATE)
    is_same = source.overlap == "same" if source.overlap else is_whole
    why = "--overlap says" if source.overlap else "no row there is new" if is_whole else "so few are alike by chance"
    source.table.notes.append(f"{evidence} Took them for {'the same' if is_same else 'other'} payments, as {why}.")
    return is_same


def _adopt(lines: Lines, pairs: list[Pair]) -> None:
    """Give each line the identity of what it repeats. Whichever names a party better, names it for both."""
    if not pairs:
        return
    stage, rows, moved = lines.stage, [], []
    for line, other in pairs:
        sender, receiver = (
            max(both, key=lambda id: (not id.startswith(NO_COUNTERPARTY), bool(_number(id))))
            for both in ((other.sender, line.sender), (other.receiver, line.receiver))
        )
        is_better = (sender, receiver) != (other.sender, other.receiver)
        own_id = other.key if line.view == LEDGER else other.own_id if other.rank else None
        adopted = (other.key, own_id, sender, receiver, other.at, other.amount, other.currency)
        rows += [(one.view, one.key, one.amount, *adopted) for one in ((line, other) if is_better else (line,))]
        moved += [(other.id, sender, receiver)] if is_better and not other.rank else []
    names = ("view", "key", "was", "same_as", "own_id", "sender", "receiver", "at", "amount", "currency")
    lines.add(["same_as", "own_id"])
    stage.run(f"""UPDATE lines SET {", ".join(f'"{name}" = adopted."{name}"' for name in names[3:])}
        FROM {stage.offer_rows(names, rows)} AS adopted JOIN fresh
            ON (coalesce(fresh.view, '{LEDGER}'), fresh.key, fresh.amount) = (adopted.view, adopted.key, was)
        WHERE lines.rowid = place AND fresh."at" BETWEEN adopted."at" - INTERVAL {REACH} DAY
            AND adopted."at" + INTERVAL {REACH} DAY""")
    if moved:
        stage.run(f"""UPDATE stored SET sender = better.sender, receiver = better.receiver, moved = true
            FROM {stage.offer_rows(("id", "sender", "receiver"), moved)} AS better WHERE stored.id = better.id""")
