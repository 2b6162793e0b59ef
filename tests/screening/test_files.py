import gzip
import json

import pandas as pd
import pytest

from moneytrail.errors import InputError
from moneytrail.loaders.sources.small_tables import read_small_table
from moneytrail.runtime.notices import Collected
from moneytrail.screening.files import read_watchlist_files
from moneytrail.screening.matching import Listed

IVAN = Listed("Ivan Testov", ("eu_fsf",), "person", ("Vanya Testov", "Иван Тестов"), ("1961-03-04", "1962"))


def read(path, text, encoding="utf-8", notices=None):
    data = text.encode(encoding)
    path.write_bytes(gzip.compress(data) if path.suffix == ".gz" else data)
    [file] = read_watchlist_files(path, notices=notices or Collected())
    return file.entries


def entity(schema, target=True, **properties):
    return json.dumps({"id": "x", "schema": schema, "properties": properties, "datasets": ["eu_fsf"], "target": target})


def test_every_format_gives_the_same_entry(tmp_path):
    simple = '"id","schema","name","aliases","birth_date","dataset","last_seen"\n'
    simple += '"NK-1","Person","Ivan Testov","Иван Тестов;Vanya Testov","1962;1961-03-04","eu_fsf","2026-01-01"\n'
    typed = "First name\tSurname\tType\tAKA\tDOB\n"
    typed += "Ivan\tTestov\tIndividual\tVanya Testov | Иван Тестов\t4 Mar 1961; circa 1962\n"
    lines = [
        entity("Address", full=["Quay 7"]),
        entity("Person", name=["Ivan Testov", "Иван Тестов"], alias=["Vanya Testov"], birthDate=["1961-03-04", "1962"]),
        entity("Person", target=False, name=["A Bystander"]),
    ]
    assert read(tmp_path / "targets.simple.csv", simple) == [IVAN]
    assert read(tmp_path / "eu_fsf-2026-01-31.txt", typed, "utf-16") == [IVAN]
    assert read(tmp_path / "entities.ftm.json.gz", "\n".join(lines)) == [IVAN]


def test_a_name_a_line_keeps_its_commas_and_its_first_line(tmp_path):
    entries = read(tmp_path / "names.txt", 'TESTOV, Ivan\r\n\r\n"Norvane" Ltd; Inc\r\n')
    assert entries == [Listed("TESTOV, Ivan", ("names",)), Listed('"Norvane" Ltd; Inc', ("names",))]


def test_no_sheet_of_a_workbook_is_lost(tmp_path):
    with pd.ExcelWriter(tmp_path / "own.xlsx") as book:
        for sheet, column in {"Read me": "remark", "Ivan Testov": "name", "Norvane Ltd": "name"}.items():
            pd.DataFrame({column: [sheet]}).to_excel(book, sheet_name=sheet, index=False)
    [file] = read_watchlist_files(tmp_path / "own.xlsx")
    assert [entry.name for entry in file.entries] == ["Ivan Testov", "Norvane Ltd"]
    with pytest.raises(InputError, match="have the same columns"):
        read_small_table(tmp_path / "own.xlsx", ["name"])


def test_an_ambiguous_date_of_birth_keeps_its_year(tmp_path):
    notices = Collected()
    assert read(tmp_path / "own.csv", "name,dob\nIvan Testov,03/04/1961\n", notices=notices)[0].born == ("1961",)
    assert "03/04/1961" in notices.notes[0]


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.csv", "who,list\nIvan Testov,x\n", "needs a column named name"),
        ("a.csv", "name,list\nIvan Testov,x\n,x\n", "line 3"),
        ("a.csv", "name,list\n", "lists no one"),
        ("a.json", entity("Person", name=["Ivan Testov"]) + '\n{"id": "y", "sch', "line 2"),
    ],
)
def test_a_bad_file_is_refused(tmp_path, name, text, cause):
    with pytest.raises(InputError, match=cause):
        read(tmp_path / name, text)
