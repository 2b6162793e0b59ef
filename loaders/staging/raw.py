"""Some of a table's columns, as tidy text, in the staging table `raw`: c0, c1, ... Its rowid is the row's number."""

from collections.abc import Collection, Iterator
from unicodedata import normalize

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from moneytrail.loaders.errors import LONGEST_FIELD, too_long
from moneytrail.loaders.sources.table import Batch, Table
from moneytrail.loaders.staging.stage import Stage
from moneytrail.runtime.threads import in_background

_ROW_GROUP, _MOST_BYTES = 122_880, 2**28
_WIDE = "".join(map(chr, range(0xFF0B, 0xFF1B)))  # digits and their marks, as East Asian keyboards type them
_ARABIC = "".join(map(chr, (*range(0x660, 0x66A), *range(0x6F0, 0x6FA), 0x66B, 0x66C)))  # Persian digits too
_PLAIN = normalize("NFKC", _WIDE) + "0123456789" * 2 + ".,"


def read_raw(stage: Stage, table: Table, places: Collection[int], figures: Collection[int]) -> None:
    """`figures` are the places that hold numbers or times."""
    stage.create("raw", ", ".join([*(f"c{place} VARCHAR" for place in places), "ragged BOOLEAN"]))
    done, batches = 0, table.in_batches(places)
    following = in_background(lambda: _joined(batches))  # the file is read on while DuckDB takes a batch
    while batch := following.result():
        following = in_background(lambda: _joined(batches))
        columns, selection = {"ragged": batch.ragged}, ["ragged"]
        for place, cells in batch.cells.items():
            sizes = pc.min_max(pc.binary_length(cells)).as_py()
            if (sizes["max"] or 0) > LONGEST_FIELD:
                row = pc.index(pc.greater(pc.utf8_length(cells), LONGEST_FIELD), True).as_py()
                if row >= 0:
                    raise too_long(table.place(done + row))
            # A column's least byte shows what it cannot hold. Past ASCII, bytes are negative.
            name, codes = f"c{place}", np.frombuffer(cells.buffers()[2] or b"", np.int8)
            least = codes.min(initial=127)
            columns[name] = cells if least > ord(" ") else pc.ascii_trim(cells, " ")
            text = name if least >= ord(" ") else _tidy(stage, name, place in figures)
            is_filled = sizes["min"] and least > ord("(") and not (codes == ord("\\")).any()
            selection.append(
                name if is_filled else rf"CASE WHEN {text} NOT IN ('', '(null)', '\N') THEN {text} END AS {name}"
            )
        stage.run(f"INSERT INTO raw BY NAME SELECT {', '.join(selection)} FROM {stage.offer(pa.table(columns))}")
        done += len(batch.ragged)


def _joined(batches: Iterator[Batch]) -> Batch | None:
    """The next few batches as one. DuckDB takes less than a row group three times as slowly."""
    some: list[Batch] = []
    rows = size = 0
    while rows < _ROW_GROUP and size < _MOST_BYTES and (batch := next(batches, None)):
        some.append(batch)
        rows, size = rows + len(batch.ragged), size + sum(cells.nbytes for cells in batch.cells.values())
    if not some:
        return None
    cells = {place: pa.concat_arrays([batch.cells[place] for batch in some]) for place in some[0].cells}
    return Batch(cells, pa.concat_arrays([batch.ragged for batch in some]))


def _tidy(stage: Stage, cell: str, is_figure: bool) -> str:
    """SQL for a cell without the differences that no one can see. Most cells have none, and are left alone."""
    unseen = r"^\s+|\s+$|[\x00\x{200b}\x{feff}]"
    cleaned = f"regexp_replace(nfc_normalize(replace({cell}, chr(160), ' ')), '{unseen}', '', 'g')"
    if is_figure:
        cleaned = f"translate({cleaned}, {stage.bind(_WIDE + _ARABIC)}, {stage.bind(_PLAIN)})"
    return f"if(regexp_full_match({cell}, '[ -~]*'), {cell}, {cleaned})"
