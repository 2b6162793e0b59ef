"""The normalised table: one line for each row of each file in a load."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from moneytrail.ledger.identifiers import GENERATED_ID
from moneytrail.ledger.imports import Import
from moneytrail.loaders.mapping.columns import Reading
from moneytrail.loaders.outcome import Rejected
from moneytrail.loaders.sources.table import Table
from moneytrail.loaders.staging.stage import Stage
from moneytrail.loaders.staging.tables import OPTIONAL

SECOND = '(epoch_us("at") // 1000000)'  # SQL for a line's epoch second


@dataclass
class Source:
    """One table of a load, and what has become known of it."""

    table: Table
    reading: Reading
    file: int  # its number in the lines
    record: Import  # as this load would store it
    earlier: Import | None = None  # of the same file, by an earlier load
    is_stored: bool = False  # whole, by that load
    rejected: list[Rejected] = field(default_factory=list)
    spans: list[tuple[int, int]] = field(default_factory=list)  # the first and last second of each day with lines

    @property
    def overlap(self) -> str | None:
        """What the user has said of its rows that resemble other files', now or when it was first loaded."""
        return self.reading.options.overlap or (self.earlier.overlap if self.earlier else None) or None

    @property
    def is_reread(self) -> bool:
        """Whether it now gives other lines than when it was loaded."""
        return bool(self.earlier and self.earlier.fingerprint != self.record.fingerprint)


class Lines:
    """Write to the table `lines`. Read from the view `staged`, which has every optional column, and `id`.

    `accepted` is the lines without a problem, `fresh` those of them whose file is not stored whole, and `new` those
    whose transfer is still to be written. A line's `key` tells it from the others of its view.
    """

    def __init__(self, stage: Stage) -> None:
        self.stage = stage
        self._present: set[str] = set()
        stage.create("lines")
        self._make_views()

    def has(self, column: str) -> bool:
        return column in self._present

    def add(self, columns: Iterable[str]) -> None:
        """Make sure of those among `columns` that are optional."""
        if wanted := [column for column in columns if column in OPTIONAL and column not in self._present]:
            for column in wanted:
                self.stage.run(f"ALTER TABLE lines ADD COLUMN {column} {OPTIONAL[column]}")
            self._present.update(wanted)
            self._make_views()

    def _make_views(self) -> None:
        absent = "".join(f", NULL::{kind} AS {column}" for column, kind in OPTIONAL.items() if not self.has(column))
        self.stage.run(f"""
            CREATE OR REPLACE VIEW staged AS
                SELECT *, coalesce(own_id, {GENERATED_ID}) AS id,
                    coalesce(same_as, if(view IS NULL, id, lower(hex(digest)) || '-' || occurrence)) AS key
                FROM (SELECT rowid AS place, * {absent} FROM lines);
            CREATE OR REPLACE VIEW accepted AS FROM staged WHERE problem IS NULL;
            CREATE OR REPLACE VIEW fresh AS FROM accepted WHERE NOT settled;
            CREATE OR REPLACE VIEW new AS FROM accepted WHERE NOT known""")
