"""A file as people save it gives what the clean file gives, or a message that names the option that settles it."""

import bz2
import gzip
import json
import lzma
import zipfile
from datetime import UTC, date, datetime, time
from decimal import Decimal

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from load_helpers import planned, staged

from moneytrail.loaders import LoadError
from moneytrail.loaders.sources.small_tables import read_small_table

HEADER = "sender,receiver,timestamp,amount\n"
CLEAN = HEADER + "0010,Müller,2024-03-14 10:15:00,1234.50\nMüller,NA,2024-04-02 00:00:00,12.00\n"
EXPECTED = [
    ("0010", "Müller", datetime(2024, 3, 14, 10, 15), 1234.5),
    ("Müller", "NA", datetime(2024, 4, 2), 12.0),
]
ROWS = pd.DataFrame(EXPECTED, columns=HEADER.strip().split(","))


def core(source, **options):
    return staged(source, 'sender, receiver, "at", amount', **options)


def one_column(write, name, values, **options):
    rows = pd.DataFrame({"sender": "a", "receiver": "b", "timestamp": "2024-01-01", "amount": "1", name: values})
    return [
        row[0] for row in staged(write(rows.to_csv(index=False)), '"at"' if name == "timestamp" else name, **options)
    ]


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.replace(",", ";").replace(".", ",").encode("cp1252"),
        CLEAN.replace(",", "\t").encode("utf-16"),
        CLEAN.replace(",", "|").replace("\n", "\r\n").encode("utf-8-sig"),
        CLEAN.replace(",", ", ").replace("ü", "u\u0308").replace("0010", '="0010"'),
        "sep=,\nPayments, March\n\n"
        + CLEAN.replace(HEADER, "From Account,To Account,DATE TIME,Amount\n,,,\n")
        + "Total,,,1246.50\n",
        CLEAN.replace("\n", ",\n") + ",,,1246.50\nExported by the bank\n",
        CLEAN.replace("\nMüller", f"\n{HEADER}Müller"),
        "sender,receiver,date,time,amount\n0010,Müller,14.03.2024,10:15,1234.5\nMüller,NA,02.04.2024,,12\n",
        CLEAN.replace("12.00", "\uff11\uff12\uff0e\uff10\uff10"),
        gzip.compress(CLEAN.encode()),
        bz2.compress(CLEAN.encode()),
        lzma.compress(CLEAN.encode()),
        ROWS.to_parquet(),
        ROWS.to_json(orient="records", lines=True, date_format="iso"),
        json.dumps({"transactions": json.loads(ROWS.to_json(orient="records", date_format="iso"))}, indent=1),
        '{"page": {"number": 1},\n"rows": ' + ROWS.to_json(orient="records", date_format="iso") + "}",
        '{"sender": {"id": "0010"}, "to": "Müller", "ts": 1710411300, "amount": 1234.500}\n'
        '{"amount": 12, "ts": 1712016000, "to": "NA", "sender": {"id": "Müller"}}',
    ],
    ids=range(18),
)
def test_a_saved_table_gives_the_clean_result(write, content):
    assert core(write(content)) == EXPECTED


@pytest.mark.parametrize(
    ("wrapper", "expected"),
    [
        ({"currency": "USD", "status": "OK", "count": 1, "id": 7}, ("USD", 1250.0, 10)),
        ({"currencyCode": "CHF"}, ("CHF", 1250.0, 10)),
        ({"account": {"currency": "GBP"}}, ("GBP", 1250.0, 10)),
        ({"meta": {"currency": "GBP"}, "fee": {"currency": "EUR"}}, ("GBP", 1250.0, 10)),
        ({"fx": {"currency": "GBP"}, "fee": {"unit": "cents"}, "user": {"timezone": "Asia/Tokyo"}}, ("", 1250.0, 10)),
        ({"currency": "usd", "unit": "cents"}, ("USD", 12.5, 10)),
        ({"currency": "JPY", "timezone": "Asia/Tokyo"}, ("JPY", 1250.0, 1)),
    ],
)
def test_what_a_json_wrapper_says_holds_for_its_rows(write, wrapper, expected):
    rows = [{"sender": "a", "receiver": "b", "timestamp": "2024-03-14 10:15", "amount": 1250}]
    assert staged(write(json.dumps(wrapper | {"rows": rows})), 'currency, amount, hour("at")') == [expected]


def test_a_json_statement_takes_its_account_from_the_wrapper(write):
    rows = [{"date": "2024-03-14", "amount": -5, "counterparty": "b"}]
    file = write(json.dumps({"account": {"iban": "DE89370400440532013000"}, "transactions": rows}))
    assert staged(file, "sender, receiver, amount") == [("DE89370400440532013000", "b", 5.0)]


def test_a_frame_gives_the_clean_result_and_whole_floats_are_ids():
    assert core(ROWS) == EXPECTED
    zoned = ROWS.assign(sender=[12345678901234.0, 7.0], amount=[Decimal("1.234"), Decimal(5)])
    zoned["timestamp"] = zoned["timestamp"].dt.tz_localize("Asia/Tokyo")
    assert core(zoned)[0] == ("12345678901234", "Müller", datetime(2024, 3, 14, 1, 15), 1.234)


def test_a_workbook_is_read_from_the_sheets_that_hold_transfers(tmp_path):
    typed = ROWS.drop(columns="timestamp").assign(date=[date(2024, 3, 14), date(2024, 4, 2)], time=[time(10, 15), None])
    with pd.ExcelWriter(tmp_path / "book.xlsx") as book:
        pd.DataFrame({"About": ["An export"]}).to_excel(book, sheet_name="Notes", index=False)
        typed.to_excel(book, sheet_name="Payments", index=False, startrow=2, startcol=1)
    assert core(tmp_path / "book.xlsx") == EXPECTED


def test_a_folder_and_an_archive_pass_over_what_is_no_ledger(tmp_path, write):
    (
        write(CLEAN, "export/a.csv"),
        write("account,bank\n1,X\n", "export/accounts.csv"),
        write("Hello.", "export/readme.txt"),
    )
    with zipfile.ZipFile(tmp_path / "export.zip", "w") as archive:
        for path in (tmp_path / "export").iterdir():
            archive.writestr(f"{path.name}.gz", gzip.compress(path.read_bytes()))
    assert core(tmp_path / "export") == core(tmp_path / "export.zip") == EXPECTED
    write("x,y,when,sum\na,b,2024-01-01,5\n", "export/b.csv")
    with pytest.raises(LoadError, match=r"b\.csv has no column for sender, receiver"):
        core(tmp_path / "export")


def test_a_file_without_a_header_is_mapped_by_number(write):
    path = write(CLEAN.removeprefix(HEADER))
    with pytest.raises(LoadError, match=r"no header.*1: '0010'.*--map sender="):
        core(path)
    assert core(path, map=["sender=1", "receiver=2", "timestamp=3", "amount=4"]) == EXPECTED
    mixed = write("7,14.03.2024,10:15,EUR,12.50,55,66\n8,15.03.2024,11:00,USD,3.00,66,77\n")
    with pytest.raises(LoadError) as refusal:
        core(mixed)
    suggested = str(refusal.value).split("probably: ")[1].replace("--map ", "").split()
    assert core(mixed, map=suggested)[0] == ("55", "66", datetime(2024, 3, 14, 10, 15), 12.5)


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        ("cp1252", ("Søren Næss", "Hélène Muñoz")),
        ("cp1250", ("Jiří Dvořák", "Tomáš Černý")),
        ("cp1250", ("Łukasz Wiśniewski", "Paweł Zieliński")),
        ("cp1251", ("Иван Петров", "Мария")),
        ("cp932", ("山田太郎", "株式会社東京")),
    ],
)
def test_a_short_file_in_a_code_page_keeps_its_names(write, encoding, names):
    assert core(write(f"{HEADER}{','.join(names)},2024-03-14,5\n".encode(encoding)))[0][:2] == names


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16"])
def test_the_first_accent_may_come_late(write, encoding):
    text = HEADER + f"a,{'b' * 5000},2024-03-14,5\n" * 250 + "Jürgen Müller,b,2024-03-15,6\n"
    found = planned(write(text.encode(encoding)))
    assert ("Jürgen Müller", "b", 6) in found.transfers
    assert ("'Jürgen Müller'" in found.notes) == (encoding == "cp1252")


def test_a_guessed_code_page_is_shown_and_can_be_overruled(write):
    path = write(f"{HEADER}Müller,b,2024-03-14,5\n".encode("cp1252"))
    assert "Read as cp1252: 'Müller'" in planned(path).notes
    assert core(path, encoding="cp1253")[0][0] == "Mόller"
    with pytest.raises(LoadError, match="--encoding"):
        core(write((CLEAN * 40).replace("0010", "Jürgen Bäcker Köln").encode() + b"a,\xff,2024-03-14,5\n"))


def test_times_are_read_however_they_are_spelt(write):
    spellings = [
        *("2024-03-14T15:04:05", "2024-03-14T15:04:05Z", "2024-03-14 17:04:05+02:00", "2024-03-14T10:04:05.000-0500"),
        *(
            "2024/3/14 15:04:05",
            "14/03/2024 15:04:05",
            "14-03-2024 3:04:05 pm",
            "14.03.24 15.04.05",
            "20240314T150405Z",
        ),
        *(
            "Mar 14, 2024 3:04:05 PM",
            "Thu, 14 Mar 2024 16:04:05 CET",
            "Thu Mar 14 15:04:05 2024",
            "14. März 2024 15:04:05",
        ),
        *("14MAR2024:15:04:05", "14th of March 2024 at 15:04:05", "14-Mar-24 15:04:05 UTC"),
        "2024年3月14日 15:04:05",
    ]
    assert one_column(write, "timestamp", spellings) == [datetime(2024, 3, 14, 15, 4, 5)] * len(spellings)


@pytest.mark.parametrize(
    "number",
    ["1710428645", "1710428645000", "1710428645000000", "1710428645000000000", "20240314150405", "45365.62783565"],
)
def test_a_number_is_a_time_by_its_size(write, number):
    assert one_column(write, "timestamp", [number]) == [datetime(2024, 3, 14, 15, 4, 5)]


@pytest.mark.parametrize("clocks", [("600", "1830"), ("60000", "183000"), ("0.25", "0.7708333"), ("6.00", "6:30 PM")])
def test_a_column_for_the_time_of_day(clocks):
    frame = pd.DataFrame({"from": "a", "to": "b", "date": "2024-03-14 00:00:00", "time": clocks, "amount": "1"})
    assert staged(frame, '"at"') == [(datetime(2024, 3, 14, 6),), (datetime(2024, 3, 14, 18, 30),)]


def test_the_order_of_day_and_month_is_never_guessed(write):
    with pytest.raises(LoadError, match=r"line 2: '03/04/2024' is ambiguous.*--date-format dmy.*--date-format mdy"):
        one_column(write, "timestamp", ["03/04/2024", "05/06/2024"])
    with pytest.raises(LoadError, match="more than one order"):
        one_column(write, "timestamp", ["13/04/2024", "04/13/2024"])
    with pytest.raises(LoadError, match="--date-format days"):
        one_column(write, "timestamp", ["1", "2"])
    assert one_column(write, "timestamp", ["03/04/2024", "04/25/2024"])[0] == datetime(2024, 3, 4)
    assert one_column(write, "timestamp", ["03/04/2024"], date_format="dmy") == [datetime(2024, 4, 3)]
    assert one_column(write, "timestamp", ["030424"], date_format="%d%m%y") == [datetime(2024, 4, 3)]


def test_only_times_without_a_zone_are_in_the_workspace_zone(write):
    times = ["2024-01-15 12:00", "15.07.2024 12:00", "2024-07-15T12:00:00Z"]
    assert [at.hour for at in one_column(write, "timestamp", times, zone="Europe/Berlin")] == [11, 10, 12]


def test_amounts_are_read_however_they_are_spelt(write):
    spellings = [
        "1234.5",
        "1,234.50",
        "1.234,50",
        "1 234,5",
        "1'234.50",
        "1.2345E3",
        "+1234.50",
        "€1,234.50",
        "1234,50 EUR",
    ]
    assert one_column(write, "amount", spellings) == [1234.5] * len(spellings)
    assert one_column(write, "amount", ["12,34,567.00", "Fr. 12.-", ".5"], currency="CHF") == [1234567, 12, 0.5]
    negative = ["-5", "(5.00)", "5.00-", "\u22125", "5.00 DR", "-$5", "$ (5)"]
    assert one_column(write, "amount", negative, negative="reject", max_rejected=100) == []
    assert one_column(write, "amount", negative, negative="absolute") == [5] * len(negative)
    assert (
        one_column(write, "amount", ["5k", "1.2.3", "1,23,4", "12 34", "nan", "1e999", "0x10", "1_0"], max_rejected=100)
        == []
    )


def test_a_thousands_mark_is_never_guessed(write):
    for values in (["1,234", "12"], ["1.234"], ["1,234", "1.5", "2,5"]):
        with pytest.raises(LoadError, match=r"line 2: the amount '1.234' is ambiguous.*--decimal"):
            one_column(write, "amount", values)
    assert one_column(write, "amount", ["1,234", "12.50"]) == [1234, 12.5]
    assert one_column(write, "amount", ["1.234", "12,50"]) == [1234, 12.5]
    assert one_column(write, "amount", ["1.234", "0.125"]) == [1.234, 0.125]
    assert one_column(write, "amount", ["1,234"], decimal=",") == [1.234]


@settings(max_examples=15)
@given(
    st.lists(
        st.tuples(st.integers(0, 10**13), st.datetimes(datetime(1971, 1, 1), datetime(2068, 1, 1))),
        min_size=1,
        max_size=8,
    ),
    st.sampled_from([",.", ".,", " ,", "'."]),
    st.sampled_from(
        ["%d/%m/%Y %H:%M:%S.%f", "%d %b %y %I:%M:%S.%f %p", "%Y-%m-%dT%H:%M:%S.%f%z", "%A, %B %d, %Y %H:%M:%S,%f"]
    ),
)
def test_any_amount_and_time_survive_their_spelling(rows, marks, pattern):
    amounts = [f"{Decimal(cents) / 100:,.2f}".translate(str.maketrans(",.", marks)) for cents, _ in rows]
    times = [at.replace(tzinfo=UTC).strftime(pattern) for _, at in rows]
    frame = pd.DataFrame({"sender": "a", "receiver": "b", "timestamp": times, "amount": amounts})
    assert staged(frame, 'amount, "at"', date_format="dmy") == [(cents / 100, at) for cents, at in rows]


@pytest.mark.parametrize(
    "odd",
    [
        "",
        "\n",
        "a,b,2024-01-01\n",
        "a,b,2024-01-01,1,234.50\n",
        "a,\xa0ü ,2024-01-01,1,,\r",
        " a ,(null),2024-01-01,1\n",
        ",,,\r\n",
    ],
)
def test_a_title_that_wraps_changes_no_row(write, odd):
    row = "x,y y,2024-01-01,5\n"
    text = f"\n\n{HEADER}{row * 120}{odd}{row}bad,y,never,5\n"
    cut, parsed = (
        staged(write(title + text), "row, id, problem", view="staged", max_rejected=100)
        for title in ("Title", '"Wrapped\ntitle"')
    )
    assert cut == parsed


def test_a_damaged_last_row_is_rejected_and_not_taken_for_a_footer(write):
    cut = ROWS.to_json(orient="records", lines=True, date_format="iso")[:-9]
    for text in (cut, CLEAN + "a,b", CLEAN + ",,2024-13-45,5", CLEAN + "a,b,,5", CLEAN + "a,#REF!,2024-01-01,5"):
        assert staged(write(text), "problem IS NOT NULL", view="staged", max_rejected=100)[-1] == (True,)


def test_read_table_gives_text_by_line(write):
    frame = read_small_table(
        write("Verdicts of March\n\nTransaction ID;Note\n0010; NA \n\n8000E1230;\n"), ["transaction_id"]
    ).rows
    assert frame.to_dict("index") == {
        4: {"transaction_id": "0010", "Note": "NA"},
        6: {"transaction_id": "8000E1230", "Note": ""},
    }


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "is empty"),
        (HEADER, "no rows"),
        (gzip.compress(CLEAN.encode())[:-12], "damaged"),
        ('// March\n{"sender": "a"}', "JSON below a comment"),
        (ROWS.to_parquet()[:-20], "damaged"),
        (b"%PDF-1.7", "is a PDF"),
        (CLEAN + 'a,b,2024-01-01,"5\nc,d,2024-01-01,6\n', "line 4: a quotation mark"),
        (CLEAN + f"{'a' * 120_000},b,2024-01-01,5\n", "longer than 100,000"),
        (CLEAN + "a" * 3_000_000, "longer than 2,000,000"),
        ('{"a":' * 70 + "1" + "}" * 70, "nesting"),
        ('{"a":' + "[" * 100_000, "nesting"),
        ("<a>" * 70 + "</a>" * 70, "nesting"),
        ("sender,receiver,date,amount,amount\na,b,2024-01-01,1,2\n", "could be the amount"),
    ],
    ids=range(13),
)
def test_what_cannot_be_read_is_refused_with_its_cause(write, content, cause):
    with pytest.raises(LoadError, match=cause):
        core(write(content))


def test_a_compression_bomb_is_refused(write, monkeypatch):
    monkeypatch.setattr("moneytrail.loaders.sources.files.UNPACKED_ALLOWANCE", 2**20)
    with pytest.raises(LoadError, match="decompressed size"):
        core(write(gzip.compress(b"0" * 2**23)))
