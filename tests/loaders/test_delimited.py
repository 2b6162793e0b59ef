"""Delimited text is cut into the cells that were written."""

import csv
import io

from hypothesis import given, settings
from hypothesis import strategies as st
from load_helpers import planned

from moneytrail.loaders.formats import delimited
from moneytrail.loaders.sources.files import File
from moneytrail.loaders.sources.small_tables import read_small_table


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(st.lists(st.text('a ,"é\n\r', max_size=4), min_size=1, max_size=4), max_size=4), st.booleans())
def test_text_is_read_as_pythons_csv_wrote_it(tmp_path_factory, rows, quote_all):
    text = io.StringIO()
    csv.writer(text, quoting=quote_all * csv.QUOTE_ALL).writerows([["Title"], ["from", "to", "amount"], *rows])
    (path := tmp_path_factory.mktemp("csv") / "table.csv").write_bytes(text.getvalue().encode("utf-8-sig"))
    table = delimited.read(File("table.csv", path, "", True), (), None)
    assert [cells for _, cells in table.records()] == rows
    assert [cell for batch in table.in_batches([2]) for cell in batch.cells[2].to_pylist()] == [
        [*row, "", ""][2] for row in rows
    ]


def test_a_cell_may_run_on_over_the_end_of_a_chunk(write):
    text = "from,to,date,amount,memo\n" + "".join(f'a,b,2024-01-01,{n},"x\n{"y" * 900}\nz"\n' for n in range(400))
    assert [amount for *_, amount in planned(write(text)).transfers] == list(range(400))


@settings(max_examples=25)
@given(st.lists(st.lists(st.text('ab ,;"\n', min_size=1, max_size=6), min_size=3, max_size=3), min_size=1, max_size=4))
def test_any_well_formed_text_keeps_its_cells(tmp_path_factory, rows):
    text = io.StringIO()
    csv.writer(text).writerows([["account", "name", "owner", "id"], *(["7", *row] for row in rows)])
    (path := tmp_path_factory.mktemp("csv") / "table.csv").write_text(text.getvalue())
    assert read_small_table(path).rows.to_numpy().tolist() == [["7", *map(str.strip, row)] for row in rows]
