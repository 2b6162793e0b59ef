"""IBM AMLworld's pattern files: rows of its ledger, between lines that name each laundering attempt."""

from collections.abc import Iterator

from moneytrail.loaders.sources.files import File, lines_of
from moneytrail.loaders.sources.table import Record, Table

BEGIN, END = "BEGIN LAUNDERING ATTEMPT", "END LAUNDERING ATTEMPT"
COLUMNS = [
    *("scheme", "typology", "timestamp", "sender_bank", "sender", "receiver_bank", "receiver"),
    *("received_amount", "received_currency", "amount", "currency", "type", "label"),
]


def read(file: File) -> Table:
    def records() -> Iterator[Record]:
        attempt, typology = 0, ""
        for number, line in enumerate(map(str.strip, lines_of(file)), 1):
            if line.startswith(BEGIN):
                attempt, typology = attempt + 1, line.removeprefix(BEGIN).split(":")[0].strip(" -")
            elif line and not line.startswith(END):
                yield number, [str(attempt), typology, *line.split(",")]

    return Table(file.name, file.sha256, "AMLworld patterns", COLUMNS, records, decimal=".", own_fields=True)
