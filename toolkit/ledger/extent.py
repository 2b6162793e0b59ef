"""How large the ledger is, and what time it covers."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from itertools import pairwise

from moneytrail.database import Database
from moneytrail.model.time_range import TimeRange

ROWS_A_QUERY = 250_000


@dataclass(frozen=True)
class Extent:
    accounts: int
    transfers: int
    first: datetime | None  # to the second, as is the last
    last: datetime | None
    base_currency: str | None

    def slices(self, start: datetime | None = None, end: datetime | None = None) -> list[TimeRange]:
        """Equal stretches of time, each of a size that one query reads well. By default they hold the whole ledger."""
        if self.first is None or self.last is None:
            return []
        after = self.last + timedelta(seconds=1)
        start, end = start or self.first, end or after
        count = int(self.transfers * min((end - start) / (after - self.first), 1)) // ROWS_A_QUERY + 1
        edges = [start + (end - start) // count * step for step in range(count)]
        return [TimeRange(*pair) for pair in pairwise([*edges, end])]


def read_extent(db: Database) -> Extent:
    [row] = db.read("ledger/extent")
    origin = datetime(1970, 1, 1, tzinfo=UTC)
    first, last = (None if row[end] is None else origin + timedelta(seconds=row[end]) for end in ("first", "last"))
    return Extent(row["accounts"], row["transfers"], first, last, row["base_currency"])
