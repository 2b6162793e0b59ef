"""Exports and messages that were once misread, each with its right transfers. The files in cases/ are invented."""

import json
from collections import Counter

import pytest
from load_helpers import CASES, planned

from moneytrail.loaders import LoadError, UnclearError
from moneytrail.loaders.formats.messages import NO_PAYMENT, NOT_BOOKED, REVERSAL
from moneytrail.loaders.sources.small_tables import read_small_table
from moneytrail.loaders.staging.problems import BATCH_TOTAL, OTHER_LEG

TABLES = json.loads((CASES / "tables/cases.json").read_text("utf-8"))
OWN, NL, FR = "DE44500105170000001111", "NL18ABNA0000002222", "FR7630006000010000000333333"
GB, NOBODY = "GB29NWBK60161331926819", f"(none):{OWN}"


def steps(*names):
    return [next((CASES / "steps").glob(f"{name}.*")) for name in names]


@pytest.mark.parametrize("case", TABLES, ids=[case["name"] for case in TABLES])
def test_an_export_gives_its_right_transfers(case):
    flags = list(zip(case["options"][::2], case["options"][1::2], strict=True))
    options = {flag[2:].replace("-", "_"): value for flag, value in flags}
    options["map"] = [value for flag, value in flags if flag == "--map"]
    columns = 'amount, currency, "at"::DATE::VARCHAR, sender, receiver'
    found = planned(*(CASES / "tables" / name for name in case["files"]), columns=columns, **options).transfers
    expected = sorted((*row[2:], *row[:2]) for row in case["expected"])
    assert len(found) == len(expected)
    for transfer, right in zip(found, expected, strict=True):
        assert transfer == tuple(own if wanted == "*" else wanted for own, wanted in zip(transfer, right, strict=True))


MESSAGES = {
    "uetr-one-file.xml": ([(OWN, NL, 9000)], []),
    "uetr-mt-and-mx": ([(OWN, NL, 9400)], []),
    "uetr-fee": ([(OWN, NL, 9300)], []),
    "mt940-iban-linebreak.sta": ([(NL, OWN, 100), (NL, OWN, 200)], []),
    "batch-booking": ([(OWN, FR, 2000), (OWN, NL, 1000)], [BATCH_TOTAL]),
    "camt-batch-fx.xml": ([(OWN, FR, 1800), (OWN, NL, 900)], []),
    "camt-batch-charge.xml": ([(OWN, NOBODY, 5), (OWN, FR, 2000), (OWN, NL, 1000)], []),
    "camt-batch-mixed.xml": ([(OWN, NL, 1000), (FR, OWN, 100)], []),
    "camt-batch-one-detail.xml": ([(OWN, NOBODY, 5900), (OWN, NL, 100)], []),
    "mt192-copy.fin": ([(OWN, NL, 7000)], [NO_PAYMENT]),
    "mt202cov-bare.fin": ([(OWN, NL, 7100)], [NO_PAYMENT]),
    "bic-branch.xml": ([(OWN, "GENODEF1M01/100200", 200), (OWN, "GENODEF1S04/100200", 100)], []),
    "clearing-system.xml": ([(OWN, "AUBSB-062000/12345678", 200), (OWN, "GBDSC-062000/12345678", 100)], []),
    "mt103-50f.fin": (
        [
            ("ORLAGB2L/445566", "QUENDEFF/778899", 300),
            ("QUENDEFF/CCPT/GB/111111", NL, 100),
            ("QUENDEFF/CCPT/ZA/999999", NL, 200),
        ],
        [],
    ),
    "envelope-with-pacs003.xml": ([(OWN, FR, 777), (OWN, NL, 100)], []),
    "mt102.fin": ([(OWN, FR, 50_000), (OWN, NL, 1), (OWN, NL, 40_000)], []),
    "camt-returns.xml": ([], [REVERSAL] * 4),
    "mt940-gvc160.sta": ([], [REVERSAL] * 2),
    "camt-ntryref": ([(OWN, NL, 9500)] * 2, []),
    "mt940-invoice-number.sta": ([(NOBODY, OWN, 100)], []),
    "mt103-with-mt910.fin": ([(OWN, NL, 100)], [NO_PAYMENT]),
    "mt942.sta": ([(NL, OWN, 100)], []),
    "mt940-wrapped-time.sta": ([(OWN, NOBODY, 100)], []),
    "camt052.xml": ([(OWN, NL, 5)], []),
    "camt054.xml": ([(OWN, NL, 5)], []),
}


@pytest.mark.parametrize("name", MESSAGES)
def test_a_message_gives_its_right_transfers(name):
    assert planned(CASES / "messages" / name)[:2] == MESSAGES[name]


@pytest.mark.parametrize(
    ("name", "columns", "expected"),
    [
        (
            "bank-name-as-bic.xml",
            "receiver[:19], receiver_country",
            [
                ("Bank of Arlen/55501", "GB"),
                ("Bank of Arwen/55501", "NZ"),
                (GB[:19], "GB"),
                ("RU02044525600407028", "RU"),
            ],
        ),
        (
            "mt103-bank-name.fin",
            "receiver, receiver_country",
            [(GB, "GB"), *[("USABA-021000089/770022", "US")] * 2, ("VERRNL2A/880011", "NL")],
        ),
        ("pain-1999", '"at"::DATE::VARCHAR, amount', [("2024-03-14", 1500)]),
        ("date-offset.xml", '"at"::VARCHAR', [("2024-03-14 00:00:00",)] * 3),
        ("ultimate.xml", "ultimate_sender, ultimate_receiver", [("Hidden Payer", "Hidden Payee")]),
    ],
)
def test_a_message_keeps_its_banks_dates_and_parties(name, columns, expected):
    assert planned(CASES / "messages" / name, columns=columns).transfers == expected


def test_currencies_tied_to_the_euro_have_their_fixed_rates(write):
    rates = write("currency,rate\nRUB,0.015\n")
    values = dict(planned(CASES / "messages/ecb-fixed.csv", columns="currency, value", rates=rates).transfers)
    fixed = {"HRK": 3 / 7.5345, "BGN": 4 / 1.95583, "XOF": 4 / 655.957}
    assert {code: values[code] for code in fixed} == pytest.approx(fixed)


@pytest.mark.parametrize(
    ("file", "name"),
    [
        ("messages/names-cp1253.csv", "Γιώργος Παπαλέξης"),
        ("messages/names-cp1254.csv", "Ayşe Y\u0131ld\u0131r\u0131m"),
        ("messages/names-cp1255.csv", "דנה לוין"),
        ("messages/names-cp1256.csv", "سامي الحداد"),
        ("messages/names-cp1257.csv", "Jānis Bērziņš"),
        ("steps/cp850.csv", "Jürgen Müller"),
        ("steps/mac_roman.csv", "Jürgen Müller"),
    ],
)
def test_a_code_page_keeps_its_names(file, name):
    assert name in read_small_table(CASES / file).rows.to_numpy()


@pytest.mark.parametrize(
    ("names", "transfers", "left_out"),
    [
        (["status"], [("A", "B", 9000)], [NOT_BOOKED] * 4),
        (["double_entry"], [("A", "B", 9000), ("B", "C", 800)], [OTHER_LEG] * 2),
        (["reexport_first", "reexport_with_id", "reexport_with_reference"], [("A", "B", 9500), ("B", "A", 70)], []),
        (["zero_format"], [("000010", "000011", 1), ("000011", "000012", 2), ("000012", "000013", 3)], []),
    ],
)
def test_what_a_table_says_is_understood(names, transfers, left_out):
    assert planned(*steps(*names))[:2] == (transfers, left_out)


def test_a_flag_under_any_name_gives_the_directions():
    assert Counter(planned(*steps("unsigned_statement"), columns="sender = 'B'").transfers) == {
        (True,): 13,
        (False,): 13,
    }


def test_ids_need_only_be_unique_in_their_file():
    ids = [id for (id,) in planned(*steps("idreuse_jan", "idreuse_feb"), columns="id").transfers]
    assert len(set(ids)) == 200
    assert sorted(id.partition("~")[0] for id in ids if "~" in id) == ["100", "98", "99"]


@pytest.mark.parametrize(
    ("names", "evidence", "flags", "count", "total"),
    [
        (["stray_quotes_small"], "4 look like rows", "--quotes text", 5, 1_890_035),
        (["page1", "page2"], "3 identical rows", "--overlap separate", 8, 57_021),
        (["page1", "page2"], "3 identical rows", "--overlap same", 5, 28_521),
        (["ledger_january", "statement_february"], "'Car deposit' and 'Invoice 17'", "--overlap separate", 4, 19_015),
        (["one_comma_flips_file"], "only 1 would settle", "--decimal .", 27, 391_500),
        (["one_date_flips_file"], "line 38: '13/03/2024'", "--date-format mdy", 36, None),
        (["neg4"], "99% of the money", "--negative absolute", 100, 1_014_544),
        (["fx_one_two_sided_row"], "one USD would be valued at 0.01 EUR", "--accept rates", 5, None),
    ],
)
def test_what_is_unclear_stops_with_its_evidence_and_an_option_that_settles_it(names, evidence, flags, count, total):
    with pytest.raises(UnclearError, match=evidence) as stop:
        planned(*steps(*names))
    [choice] = [choice for choice in stop.value.choices if choice.flags == flags]
    assert flags in str(stop.value)
    found = planned(*steps(*names), columns="amount", **choice.options)
    assert len(found.transfers) == count
    assert total in (None, sum(amount for (amount,) in found.transfers))


def test_the_allowance_counts_money_and_a_second_header_or_an_inverted_rate_is_refused():
    with pytest.raises(LoadError, match="4 rows with 1,000,000 EUR of 1,014,544 EUR"):
        planned(*steps("rej4"))
    with pytest.raises(LoadError, match="line 4: another header"):
        planned(*steps("two_exports_one_file"))
    with pytest.raises(UnclearError, match="one JPY would be valued at 160 EUR"):
        planned(*steps("fx_jpy"), rates=steps("fx_rates_inverted")[0])
