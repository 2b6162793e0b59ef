"""Accounts' ids and properties, aliases, pseudo-accounts, currencies and known layouts."""

from pathlib import Path

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from load_helpers import accounts, counts, planned, staged, stored

from moneytrail.ledger.identifiers import identify
from moneytrail.loaders import LoadError
from moneytrail.loaders.accounts.accounts_file import read_accounts
from moneytrail.loaders.accounts.spellings import implied_aliases
from moneytrail.loaders.sources.truth import read_pattern_truth

HEADER = "sender,receiver,timestamp,amount"
AMLWORLD = (
    "Timestamp,From Bank,Account,To Bank,Account,Amount Received,Receiving Currency,Amount Paid,Payment Currency,"
    "Payment Format,Is Laundering\n"
)


def test_an_iban_has_one_spelling_and_names_its_bank():
    for spelling in ("de89 3704 0044 0532 0130 00", "IBAN DE89370400440532013000"):
        assert identify(spelling) == ("DE89370400440532013000", "COBADEFF", "DE")
    assert identify("de89370400440532013000ab").id == "de89370400440532013000ab"
    assert identify("1", "abcdgb2lxxx", bank_is_bic=True) == ("ABCDGB2L/1", "ABCDGB2L", "GB")
    assert identify("1", "BARCLAYS") == ("BARCLAYS/1", "BARCLAYS", None)


@given(st.lists(st.tuples(st.text("1/%2F", min_size=1), st.text("a/%2F", min_size=1)), unique=True))
def test_bank_and_number_are_joined_unambiguously(pairs):
    pairs = [(number, bank) for number, bank in pairs if number != bank]
    assert len({identify(number, bank).id for number, bank in pairs}) == len(pairs)


def test_an_accounts_file_adds_properties_and_can_be_taken_back(workspace, write):
    ledger = write(
        f"{HEADER},sender_bank,receiver_bank,sender_country\n1,1,2024-01-01,5,X,Y,FR\n1,2,2024-01-01,5,X,Y,FR\n"
    )
    described = write("Account;Bank;Country;Risk class;pagerank;isFraud\n1;X;NA;high;9;1\n2;;;low;;0\n", "accounts.csv")
    assert counts(workspace.load(ledger, accounts=described)) == [(2, 0, 0), (2, 0, 0)]
    assert accounts(workspace) == {
        "X/1": {"bank": "X", "country": "NA", "risk_class": "high", "account_pagerank": "9"},
        "Y/1": {"bank": "Y"},
        "Y/2": {"bank": "Y", "risk_class": "low"},
    }
    assert counts(workspace.load(accounts=described)) == [(0, 2, 0)]
    workspace.unload("accounts.csv")
    assert accounts(workspace) == {"X/1": {"bank": "X", "country": "FR"}, "Y/1": {"bank": "Y"}, "Y/2": {"bank": "Y"}}
    with pytest.raises(LoadError, match="lines 2 and 3"):
        workspace.load(accounts=write("account,owner\n1,Ann\n1,Bob\n"))


def test_customers_with_one_name_stay_apart_and_no_column_takes_a_name_that_a_run_writes(write):
    file = read_accounts(write("account,Customer,Customer no,risk_signal\n1,Ann Lee,K1,x\n2,Ann Lee,K2,y"), None)
    assert file.facts["owner"].tolist() == ["K1", "K2"]
    assert "risk_signal" not in file.facts


def test_aliases_join_stored_and_later_transfers_and_can_be_taken_back(workspace, write):
    first = write(f"{HEADER}\nold,b,2024-01-01,1\nb,new,2024-01-01,2\n", "first.csv")
    workspace.load(first)
    workspace.load(aliases=write("alias,account\nolder,old\nold,new\n", "aliases.csv"))
    assert counts(workspace.load(first, write(f"{HEADER}\nb,older,2024-01-02,3\n"))) == [(0, 2, 0), (1, 0, 0)]
    assert stored(workspace) == [("b", "new", 2), ("b", "new", 3), ("new", "b", 1)]
    assert accounts(workspace).keys() == {"b", "new"}
    with pytest.raises(LoadError, match="circle"):
        workspace.load(aliases=write("alias,account\nnew,older\n"))
    workspace.unload("aliases.csv")
    assert stored(workspace) == [("b", "new", 2), ("b", "older", 3), ("old", "b", 1)]


def test_obvious_and_named_pseudo_accounts_are_marked(workspace, write):
    rows = "a,Cash,2024-01-01,1,\nNA,till,2024-01-01,1,\n,a,2024-01-01,1,CASH_IN\n"
    workspace.load(write(f"{HEADER},type\n{rows}"), pseudo_accounts=["till"])
    assert {name for name, facts in accounts(workspace).items() if facts} == {"Cash", "till", "(none):a"}
    workspace.remember(pseudo_accounts=())
    workspace.load()
    assert accounts(workspace)["till"] == {}


def test_senders_and_receivers_that_hardly_overlap_are_pointed_out(workspace):
    frame = pd.DataFrame({"sender": range(30), "receiver": range(1, 31), "timestamp": "2024-01-01", "amount": 1})
    assert workspace.load(frame, dry_run=True)["notes"][0] == []
    assert "hardly overlap" in workspace.load(frame.assign(receiver=range(100, 130)), dry_run=True)["notes"][0][0]
    workspace.load(frame)
    assert workspace.load(frame.assign(receiver=range(100, 130)), dry_run=True)["notes"][0] == []


def test_values_come_from_the_first_source_that_has_them(workspace, write):
    rows = [
        "1,Euro,,,",
        "2,euros,,,",
        "10,UK pounds,11.5,,",
        "10,Naira,,,",
        "10,Yen,,0.07,EUR",
        "10,Bitcoin,,,",
        "1,XBT,,5000000,JPY",
        "10,usd,,,",
    ]
    header = "sender,receiver,date,amount,currency,amount_eur,amount_received,received_currency\n"
    path = write(header + "".join(f"a,b,2024-01-06,{row}\n" for row in rows))
    with pytest.raises(LoadError, match=r"no rate to EUR for NGN.*--rates FILE"):
        workspace.load(path)
    outcome = workspace.load(
        path, rates=write("Date;Currency;Rate\n2024-01-01;NGN;0,001\n2024-01-07;NGN;0,002\n", "rates.csv")
    )
    values = {row[:2]: row[2] for row in stored(workspace, "t.currency, t.amount, t.value")}
    # The ECB's rate of Friday 5 January 2024 was 1.0921 dollars to the euro.
    expected = {"EUR": None, "GBP": 11.5, "NGN": 0.01, "JPY": 0.07, "BTC": 350_000, "USD": 10 / 1.0921}
    assert {code: values[code, 1 if code == "EUR" else 10] for code in expected} == pytest.approx(expected)
    origins = ["GBP: a column", "NGN: --rates", "BTC: the ledg", "JPY: the ledg", "USD: the ECB'"]
    assert (
        [text[:13] for text in outcome["rates"][0]]
        == [text[:13] for text in workspace.imports()["rates"][0]]
        == origins
    )


def test_named_and_unnamed_currencies_are_never_added(workspace, write):
    workspace.load(write(f"{HEADER}\na,b,2024-01-01,€1\n"))
    bare = write(f"{HEADER}\na,b,2024-01-02,1\n")
    with pytest.raises(LoadError, match="--currency"):
        workspace.load(bare)
    with pytest.raises(LoadError, match="valued in EUR, not in USD"):
        workspace.load(bare, currency="USD", base_currency="USD")
    with pytest.raises(LoadError, match="several currencies"):
        staged(write(f"{HEADER}\na,b,2024-01-02,5 kr\n", "kr.csv"), "amount")
    with pytest.raises(LoadError, match=r"'x' holds currencies.*--map currency=5"):
        staged(write(f"{HEADER},x\na,b,2024-01-02,5,BRL\n", "moeda.csv"), "amount")
    assert staged(write(f"{HEADER},ccy\na,b,2024-01-02,5,978\n", "iso.csv"), "currency") == [("EUR",)]
    assert staged(write(f"{HEADER},ccy\na,b,2024-01-02,$5,CAD\n", "cad.csv"), "currency") == [("CAD",)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "Time,Date,Sender_account,Receiver_account,Amount,Payment_currency,Received_currency,Sender_bank_location,"
            "Receiver_bank_location,Payment_type,Is_laundering,Laundering_type\n"
            "10:35:19,2022-10-07,087,27,9.5,UK pounds,Euro,UK,Italy,Cash Deposit,1,Smurfing",
            ("087", "27", "2022-10-07 10:35:19", 9.5, "GBP", "UK", True),
        ),
        (
            AMLWORLD + "2022/09/01 00:20,010,8000E1230,10,8000E1230,8,Euro,9.5,US Dollar,ACH,0",
            ("010/8000E1230", "10/8000E1230", "2022-09-01 00:20:00", 9.5, "USD", None, False),
        ),
        ("sourceNodeId,targetNodeId,value,time\n0,1,9.5,3", ("0", "1", "2001-01-04 00:00:00", 9.5, "", None, None)),
        (
            "tran_id,orig_acct,bene_acct,tx_type,base_amt,tran_timestamp,is_sar,alert_id\n"
            "1,4,5,TRANSFER,9.5,2017-01-10T00:00:00Z,False,-1",
            ("4", "5", "2017-01-10 00:00:00", 9.5, "", None, False),
        ),
        (
            "step,type,amount,nameOrig,oldbalanceOrg,newbalanceOrig,nameDest,oldbalanceDest,"
            "newbalanceDest,isFraud,isFlaggedFraud\n"
            "25,PAYMENT,9.5,C1,0,0,M2,0,0,1,0",
            ("C1", "M2", "2001-01-02 01:00:00", 9.5, "", None, True),
        ),
        *(
            (
                f"data_ref,transaction_id,{parties},amount,currency,source\n"
                "2022-01-31,9,BCITITMM,it60 x054 2811 1010 0000 0123 456,FR,IT,CHASUS33XXX,77,US,US,9.5,USD,SWIFT",
                ("IT60X0542811101000000123456", "CHASUS33/77", "2022-01-31 00:00:00", 9.5, "EUR", "IT", None),
            )
            for parties in (
                "BIC,IBAN,countryResidence,countryBank,BIC,IBAN,countryResidence,countryBank",
                "BIC_payer,IBAN_payer,countryResidence_payer,countryBank_payer,beneficiary_BIC,beneficiary_IBAN,"
                "beneficiary_countryResidence,beneficiary_countryBank",
            )
        ),
    ],
    ids=["SAML-D", "AMLworld", "AMLSim graph", "AMLSim", "PaySim", "SEPA twice", "SEPA named"],
)
def test_known_layouts_need_no_map(write, text, expected):
    assert staged(write(text), 'sender, receiver, "at"::VARCHAR, amount, currency, sender_country, label') == [expected]


def test_labels_stay_out_of_the_graph_and_pattern_files_are_truth(workspace, write):
    row = "2022/09/01 00:20,{}10,A,{}2,B,5.00,Euro,5.00,Euro,ACH,1\n"
    outcome = workspace.load(
        write(AMLWORLD + row.format("", "") * 2 + "2022/09/01 00:20,10,A,2,B,6,Euro,6,Euro,ACH,0\n")
    )
    assert {name for (names,) in stored(workspace, "keys(t)") for name in names} == {
        "id",
        "at",
        "amount",
        "currency",
        "type",
        "imports",
    }
    labelled = [row[0] for row in stored(workspace, "t.id, t.amount") if row[1] == 5]
    assert Path(outcome["labels_file"][0]).read_text().split()[1:] == [f"{name},," for name in sorted(labelled)]
    attempt = "LAUNDERING ATTEMPT - FAN-OUT"
    patterns = f"BEGIN {attempt}:  Max 2-degree\n{row.format('0', '00') * 3}END {attempt}\n"
    truth = read_pattern_truth(workspace.db, write(patterns, "patterns.txt"))
    assert truth.fillna("").to_numpy().tolist() == [[name, "1", "FAN-OUT"] for name in [*sorted(labelled), ""]]


def test_an_account_number_formatted_as_a_figure_is_the_same_account(write):
    spellings = ["1002", "1002.0", "1,002", "1.002", "1\xa0002", "1'002", "'1002", "\uff11\uff10\uff10\uff12"]
    others = ["01002", "10.02", "12.34.56.789", "1.002,003"]
    rows = "".join(f"{cell};B;2024-01-01;5\n" for cell in [*spellings, *others, "1E+17", "1.2e+17"])
    found = planned(write(f"from;to;date;amount\n{rows}"), columns="DISTINCT sender", max_rejected=50)
    assert [sender for (sender,) in found.transfers] == sorted(["1002", *others])
    assert len(found.left_out) == 2


@given(
    st.lists(st.sampled_from(["", "AAAADEFF", "aaaadeff", "AAAADEFF001", "AAAADEFF002", "B", "GBDSC-B"]), unique=True)
)
def test_a_spelling_never_leads_to_another_spelling_or_between_two_banks(banks):
    found = implied_aliases(banks, "1")
    assert found == implied_aliases(banks[::-1], "1")
    assert not found.keys() & found.values()
    assert not found.keys() & {"AAAADEFF001/1", "AAAADEFF002/1", "GBDSC-B/1"}
    if len({bank.upper()[-1:] for bank in banks} & {"1", "2", "B"}) > 1:
        assert "1" not in found


@pytest.mark.parametrize(
    "header",
    ["Payer account,Payee account,Payee sort code", "account,counterparty,Kód banky"],
    ids=["ledger", "statement"],
)
def test_a_banks_code_tells_two_accounts_with_one_number_apart(write, header):
    text = f"{header},date,amount\nA,1001,08,2024-01-01,5\nA,1001,09,2024-01-02,7"
    assert planned(write(text), positive="out", columns="receiver").transfers == [("08/1001",), ("09/1001",)]


def test_a_mark_for_no_counterparty_is_no_account(write):
    text = "account,counterparty,date,amount\nA,/,2024-01-01,-5\nB,无,2024-01-02,7"
    assert planned(write(text)).transfers == [("(none):B", "B", 7), ("A", "(none):A", 5)]
