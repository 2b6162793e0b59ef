from datetime import date

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from moneytrail.customers.own_bank import our_accounts, recognise_bank
from moneytrail.customers.profiles import particulars
from moneytrail.customers.values import read_dates, read_monthly_amounts
from moneytrail.ledger.arrays import Ledger
from moneytrail.runtime.notices import Collected


def test_a_german_file_reads_as_an_english_one():
    english = {"owner": "7", "name": "Jörg Weiß", "kind": "person", "date_of_birth": "1961-04-03", "risk_class": "high"}
    english |= {"address": "Seeweg 4, 09901 Elbtal", "expected_monthly_turnover": 2500.0, "residence": "DE"}
    german = {"Kundennummer": 7, "Vorname": "Jörg", "Name": "Weiß", "Kundenart": "Privatkunde", "Risiko": "Hoch"}
    german |= {"Geburtsdatum": "03.04.61", "Straße": "Seeweg", "Hausnr.": 4, "PLZ": "09901", "Ort": "Elbtal"}
    german |= {"Jahresumsatz (EUR)": "30.000,00 €", "Land": "Deutschland", "Telefon": "k.A."}
    one, other = (particulars(pd.DataFrame([row], ["a"]), "EUR") for row in (english, german))
    pd.testing.assert_frame_equal(one, other)
    assert one.expected_monthly_turnover["a"] == 2500


def test_what_is_ambiguous_is_missing_and_pointed_out():
    notices = Collected()
    file = pd.DataFrame({"dob": ["03/04/1980", "05/05/1970"], "monthly turnover": ["lots", "900 USD"]}, ["a", "b"])
    found = particulars(file, "EUR", notices)
    assert found.date_of_birth.isna().tolist() == [True, False]
    assert found.expected_monthly_turnover.isna().all()
    assert "a has '03/04/1980'" in notices.notes[0]
    assert "2 accounts" in notices.notes[1]


def test_an_account_takes_what_it_lacks_from_its_customer():
    file = pd.DataFrame(
        {"owner": ["1", "1", "2"], "name": ["Ash Ltd.", None, "Bo Li"], "opened": ["2020-01-02", "", ""]}
    )
    found = particulars(file)
    assert found.name.tolist() == ["Ash Ltd.", "Ash Ltd.", "Bo Li"]
    assert found.kind.fillna("").tolist() == ["firm", "firm", ""]
    assert found.opening_date.count() == 1


def test_nat_and_nan_are_given_names():
    file = pd.DataFrame({"first_name": ["Nat", "Nan", "NaN"], "last_name": "Cole"})
    assert particulars(file).name.tolist() == ["Nat Cole", "Nan Cole", "Cole"]


def test_one_date_settles_the_order_of_the_others():
    assert read_dates(["03/04/1980", "04/25/1981"])["03/04/1980"] == date(1980, 3, 4)
    assert "03/04/1980" not in read_dates(["03/04/1980", "04/25/1981", "25/04/1981"])
    found = read_dates(["1900-01-01", "31.12.9999", "29221", "1980-01-01 00:00:00", "1 janvier 1980"])
    assert list(found.values()) == [None, None, *[date(1980, 1, 1)] * 3]


@pytest.mark.parametrize(
    "text",
    [
        *("2500", "2,500", "2.500", "2 500,00 €", "EUR 2'500.-", "2500EUR", "2.5k", "1000-2500", "1,000 to 2,500"),
        *("< 2500", "bis 2.500 Euro", "30,000 p.a.", "30k per year", "2500/month"),
    ],
)
def test_amounts_as_typed(text):
    assert read_monthly_amounts([text], "EUR") == {text: 2500}


def test_amounts_that_set_no_ceiling_or_cannot_be_told():
    assert np.isnan([*read_monthly_amounts([">10000", "10k+", "0"]).values()]).tolist() == [True] * 3
    assert read_monthly_amounts(["2.500", "10.50", "-5", "1.2.3", "300 a week"]) == {"10.50": 10.5}


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(st.text("0123456789.,-/ kT:€<", max_size=12), max_size=4))
def test_no_text_breaks_the_readers(texts):
    assert read_dates(texts).keys() <= set(texts)
    assert not any(amount <= 0 for amount in read_monthly_amounts(texts).values())


def ledger_of(pairs):
    transfers = pd.DataFrame(pairs, columns=["sender", "receiver"]).assign(timestamp="2025-01-01", amount=1.0)
    ids = sorted({id for pair in pairs for id in pair})
    return Ledger.from_frame(transfers, pd.DataFrame({"id": ids, "bank": [id[0].strip("?") or None for id in ids]}))


def test_one_banks_export_is_recognised():
    export = [(f"A{n % 7}", f"{'BCA'[n % 3]}x{n}")[:: 1 if n % 2 else -1] for n in range(200)]
    assert recognise_bank(ledger_of(export)) == "A"
    assert recognise_bank(ledger_of([*export, ("B1", "C1"), ("C1", "B1")])) is None
    assert recognise_bank(ledger_of(export[:20])) is None
    assert recognise_bank(ledger_of([(f"A{n}", f"B{n}") for n in range(200)])) is None


def test_without_banks_the_customer_file_tells_whose_history_is_whole():
    ledger = ledger_of([("?a", "?x"), ("?y", "?b"), ("?a", "?b")])
    assert our_accounts(ledger, np.array([True, True, False, False])).tolist() == [True, True, False, False]
    assert our_accounts(ledger, np.array([True, False, False, False])).all()
