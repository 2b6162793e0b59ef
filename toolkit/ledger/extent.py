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

    def slices(self) -> list[TimeRange]:
        """Equal stretches of time that together hold the ledger, each of a size that one query reads well."""
        if self.first is None or self.last is None:
            return []
        count, length = self.transfers // ROWS_A_QUERY + 1, self.last - self.first + timedelta(seconds=1)
        edges = [self.first + length // count * step for step in range(count)]
        return [TimeRange(*pair) for pair in pairwise([*edges, self.first + length])]


def read_extent(db: Database) -> Extent:
    [row] = db.read("ledger/extent")
    origin = datetime(1970, 1, 1, tzinfo=UTC)
    first, last = (None if row[end] is None else origin + timedelta(seconds=row[end]) for end in ("first", "last"))
    return Extent(row["accounts"], row["transfers"], first, last, row["base_currency"])
