"""Some of a table's columns, as tidy text, in the staging table `raw`: c0, c1, ... Its rowid is the row's number."""

from collections.abc import Collection
from unicodedata import normalize

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from moneytrail.loaders.errors import LONGEST_FIELD, past_limit
from moneytrail.loaders.sources.table import Table
from moneytrail.loaders.staging.stage import Stage
from moneytrail.runtime.threads import in_background

_WIDE = "".join(map(chr, range(0xFF0B, 0xFF1B)))  # digits and their marks, as East Asian keyboards type them


def read_raw(stage: Stage, table: Table, places: Collection[int], figures: Collection[int]) -> None:
    """`figures` are the places that hold numbers or times."""
    stage.create("raw", ", ".join([*(f"c{place} VARCHAR" for place in places), "ragged BOOLEAN"]))
    done, batches = 0, table.in_batches(places)
    following = in_background(lambda: next(batches, None))  # the file is read on while DuckDB takes a batch
    while batch := following.result():
        following = in_background(lambda: next(batches, None))
        columns, selection = {"ragged": batch.ragged}, ["ragged"]
        for place, cells in batch.cells.items():
            if (pc.max(pc.binary_length(cells)).as_py() or 0) > LONGEST_FIELD:
                row = pc.index(pc.greater(pc.utf8_length(cells), LONGEST_FIELD), True).as_py()
                if row >= 0:
                    raise past_limit(table.place(done + row), f"a field is longer than {LONGEST_FIELD:,} characters")
            name, codes = (
                f"c{place}",
                np.frombuffer(cells.buffers()[2] or b"", np.int8),
            )  # past ASCII, they are negative
            least = codes.min(initial=127)
            columns[name] = cells if least > ord(" ") else pc.ascii_trim(cells, " ")
            text = name if least >= ord(" ") else _tidy(stage, name, place in figures)
            selection.append(rf"CASE WHEN {text} NOT IN ('', '(null)', '\N') THEN {text} END AS {name}")
        stage.run(f"INSERT INTO raw BY NAME SELECT {', '.join(selection)} FROM {stage.offer(pa.table(columns))}")
        done += len(batch.ragged)


def _tidy(stage: Stage, cell: str, is_figure: bool) -> str:
    """SQL for a cell without the differences that no one can see. Most cells have none, and are left alone."""
    unseen = r"^\s+|\s+$|[\x00\x{200b}\x{feff}]"
    cleaned = f"regexp_replace(nfc_normalize(replace({cell}, chr(160), ' ')), '{unseen}', '', 'g')"
    if is_figure:
        cleaned = f"translate({cleaned}, {stage.bind(_WIDE)}, {stage.bind(normalize('NFKC', _WIDE))})"
    return f"if(regexp_full_match({cell}, '[ -~]*'), {cell}, {cleaned})"
