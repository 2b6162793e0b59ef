"""The normalised table: one line for each row of each file in a load."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from moneytrail.ledger.identifiers import GENERATED_ID
from moneytrail.ledger.imports import Import
from moneytrail.loaders.mapping.columns import Reading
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
    causes: dict[str, int] = field(default_factory=dict)  # the rejected rows, by reason

    @property
    def is_stored(self) -> bool:
        """Whether an earlier load has written all of it."""
        return bool(self.earlier and self.earlier.all_written and not self.earlier.conflicts)


class Lines:
    """Write to the table `lines`. Read from the view `staged`, which has every optional column, and `id`.

    `accepted` is the lines without a problem, and `new` those of them whose transfer is still to be written.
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
                SELECT *, coalesce(own_id, {GENERATED_ID}) AS id FROM (SELECT rowid AS place, * {absent} FROM lines);
            CREATE OR REPLACE VIEW accepted AS FROM staged WHERE problem IS NULL;
            CREATE OR REPLACE VIEW new AS FROM accepted WHERE NOT known""")
