"""What a table's first rows show of its columns: which hold dates, figures or accounts, and which is a balance."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, pairwise, permutations

from moneytrail.loaders.mapping.glossary import words_of
from moneytrail.loaders.parsing.currencies import known_currency
from moneytrail.loaders.sources.table import DATE, FIGURE, Table

NOTHING = "[$€£ ]*[-\u2013\u2014]+[$€£ ]*"  # as accountants write zero
CLOCK = re.compile(r"\d\d?:\d\d(:\d\d[.,\d]*)?( ?[AaPp][Mm])?")
NUMBER_AS_DATE = re.compile(r"(19|20)\d\d[01]\d[0-3]\d(\d{6})?|1\d{9}(\d{3}|\.\d+)?")
_TOKENS = {"USDT", "USDC", "DAI", "WETH", "WBTC", "BNB", "SOL", "TRX", "XRP", "LTC", "XMR"}
_ROWS, _MOST_FIGURES = 200, 12
_MOSTLY = 0.8


@dataclass(frozen=True)
class Column:
    place: int
    name: str
    cells: list[str]  # a dash is blank

    @cached_property
    def words(self) -> frozenset[str]:
        return words_of(self.name)

    @cached_property
    def values(self) -> set[str]:
        return set(self.cells) - {""}

    def holds(self, pattern: re.Pattern[str] | str) -> bool:
        fitting = [bool(re.fullmatch(pattern, cell)) for cell in self.cells if cell]
        return bool(fitting) and sum(fitting) >= _MOSTLY * len(fitting)

    @cached_property
    def is_figure(self) -> bool:
        return self.holds(FIGURE) and not self.holds(DATE)

    @property
    def is_money(self) -> bool:
        """Unlike an id or a code, it has decimals or a sign somewhere."""
        return self.is_figure and any(re.search(r"[.,]\d\d?\D*$|^[-(]", value) for value in self.values)

    @property
    def is_unsigned(self) -> bool:
        return min(self.numbers, default=0) >= 0

    @property
    def is_currency(self) -> bool:
        known = [value for value in self.values if value in _TOKENS or known_currency(value)]
        return len(known) > _MOSTLY * len(self.values)

    @cached_property
    def numbers(self) -> list[float]:
        """Roughly: they only weigh columns, and no amount is loaded this way."""
        return [_roughly(cell) if FIGURE.fullmatch(cell) else 0 for cell in self.cells]


def columns_of(table: Table) -> list[Column]:
    """Over the first rows that have a date, so that remarks and totals do not count."""
    rows = [[cell.strip().strip("'")[:200] for cell in cells] for cells in table.head[:_ROWS] if any(cells)]
    rows = [cells for cells in rows if any(map(DATE.fullmatch, cells))] or rows
    return [
        Column(place, name, [re.sub(f"^(?:{NOTHING})$", "", "".join(cells[place : place + 1])) for cells in rows])
        for place, name in enumerate(table.columns)
    ]


def are_halves(one: Column, other: Column) -> bool:
    """Whether each row has a figure in just one of them, as with debits and credits."""
    apart = [bool(a) != bool(b) for a, b in zip(one.numbers, other.numbers, strict=True)]
    return sum(apart) >= _MOSTLY * len(apart)


def by_balance(figures: Sequence[Column], balances: Sequence[Column]) -> list[dict[str, Column]]:
    """Each way in which one column is the running balance of an amount, or of a debit and a credit."""
    figures, found = [one for one in figures if one.values][:_MOST_FIGURES], []
    for balance in (column for column in balances[:_MOST_FIGURES] if len(column.values) > 2):
        rest = [column for column in figures if column is not balance]
        # An amount may lack its sign, which another column then gives.
        ways = [({"amount": one}, one.numbers) for one in rest if len(one.values) > 2]  # a row number grows by 1 too
        for one, other in (pair for pair in permutations(rest, 2) if are_halves(*pair)):
            moves = [abs(credit) - abs(debit) for debit, credit in zip(one.numbers, other.numbers, strict=True)]
            ways.append(({"debit": one, "credit": other}, moves))
        found += [way | {"balance": balance} for way, moves in ways if _follows(balance, moves, "amount" not in way)]
    return found


def ways_by_balance(amount: Column, balance: Column, column: Column) -> dict[str, int]:
    """-1 and 1 for a column's two values, if the balance falls by the amounts of one and rises by the other's."""
    if amount.is_unsigned and len(column.values) == 2 and len(balance.values) > 2:
        for debit, credit in permutations(column.values):
            moves = [-size if cell == debit else size for size, cell in zip(amount.numbers, column.cells, strict=True)]
            if _follows(balance, moves, True, 1) and not _follows(balance, amount.numbers, True, 1):
                return {debit: -1, credit: 1}
    return {}


def _follows(balance: Column, moves: Sequence[float], has_signs: bool, share: float = _MOSTLY) -> bool:
    """Whether a balance changes by these amounts, from the oldest row or from the newest."""
    rows = [(now, move) for now, move, cell in zip(balance.numbers, moves, balance.cells, strict=True) if cell]
    size = float if has_signs else abs
    for ordered in (rows, rows[::-1]):
        fits = [move and abs(size(new - old) - size(move)) < 0.005 for (old, _), (new, move) in pairwise(ordered)]
        if sum(fits) >= share * len(fits):
            return True
    return False


def likely_columns(table: Table) -> dict[str, int]:
    """For a table without a header: each field's likeliest place, with the sender first. This only words a question."""
    free, found = {column.place: column for column in columns_of(table)}, {}

    def take(name: str, fitting: list[Column]) -> None:
        if fitting:
            found[name] = free.pop(fitting[0].place).place

    take("timestamp", [one for pattern in (DATE, NUMBER_AS_DATE) for one in free.values() if one.holds(pattern)])
    take("time", [one for one in free.values() if one.holds(CLOCK)])
    take("currency", [one for one in free.values() if one.is_currency])
    # The two accounts' columns share the most values.
    pairs = sorted(combinations(free.values(), 2), key=lambda pair: -len(pair[0].values & pair[1].values))
    if pairs and pairs[0][0].values & pairs[0][1].values:
        take("sender", [pairs[0][0]])
        take("receiver", [pairs[0][1]])
    take("amount", sorted((one for one in free.values() if one.is_figure), key=lambda one: not one.is_money))
    is_whole = {"sender", "receiver", "timestamp", "amount"} <= found.keys()
    return dict(sorted(found.items(), key=lambda item: item[1])) if is_whole else {}


def _roughly(cell: str) -> float:
    whole, fraction = re.split(r"[.,](?!\d{3}\b)(?=\d+\D*$)|$", cell, maxsplit=1)
    size = float(".".join(re.sub(r"[^0-9]", "", part) or "0" for part in (whole, fraction)))
    return -size if re.search(r"(?i)[-(\u2212]|dr", cell) else size
