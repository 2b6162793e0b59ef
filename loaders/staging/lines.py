"""The normalised table: one line for each row of each file in a load."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from moneytrail.ledger.identifiers import GENERATED_ID
from moneytrail.loaders.mapping.columns import Reading
from moneytrail.loaders.mapping.vocabulary import ATTRIBUTES
from moneytrail.loaders.sources.table import Table
from moneytrail.loaders.staging.stage import Stage

SECOND = '(epoch_us("at") // 1000000)'  # SQL for a line's epoch second
_ALWAYS = """
    file INTEGER, row INTEGER, sender VARCHAR, receiver VARCHAR, "at" TIMESTAMP, amount DOUBLE, currency VARCHAR,
    digest UBIGINT, occurrence INTEGER DEFAULT 1,
    problem VARCHAR,              -- why the line is rejected
    known BOOLEAN DEFAULT false,  -- its transfer is stored already, or another line writes it
    repeated BOOLEAN DEFAULT false  -- that other line is in the same file
"""
# A column costs memory even when empty, so these are added only when a file has them.
OPTIONAL = {
    **dict.fromkeys(("own_id", "type", "reference", "unnumbered", "original_currency"), "VARCHAR"),
    **dict.fromkeys(
        ("view", "sighting", "sender_as", "receiver_as", "received_currency", "typology", "scheme"), "VARCHAR"
    ),
    **{f"{side}_{attribute}": "VARCHAR" for side in ("sender", "receiver") for attribute in ATTRIBUTES},
    "value": "DOUBLE",
    "received_amount": "DOUBLE",
    "payments": "INTEGER",
    "label": "BOOLEAN",
}


@dataclass
class Source:
    """One table of a load, and what has become known of it."""

    table: Table
    reading: Reading
    file: int  # its number in the lines
    fingerprint: str = ""  # of how it was read
    number: int = 0  # of its Import node
    is_stored: bool = False  # whole, by an earlier load
    rates: list[str] = field(default_factory=list)  # where each currency's rate came from


class Lines:
    """Write to the table `lines`. Read from the view `staged`, which has every optional column, and `id`.

    `accepted` is the lines without a problem, and `new` those of them whose transfer is still to be written.
    """

    def __init__(self, stage: Stage) -> None:
        self.stage = stage
        self._present: set[str] = set()
        stage.create("lines", _ALWAYS + "\n")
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
