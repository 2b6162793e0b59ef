"""Statements and bank messages: one payment is one transfer, wherever it was seen."""

from itertools import permutations

import pytest
from hypothesis import given
from hypothesis import strategies as st
from load_helpers import accounts, counts, planned, staged, stored

from moneytrail.loaders import LoadError, UnclearError
from moneytrail.loaders.formats.messages import NOT_BOOKED, REVERSAL, VIEWS
from moneytrail.loaders.staging.sightings import DAY, LONGEST_DELAY, Sighting, match

ANN, BOB = "DE89370400440532013000", "NL91ABNA0417164300"
SIDES = "sender, receiver, amount"


def party(role, iban, name):
    return f"<{role}><Nm>{name}</Nm></{role}><{role}Acct><Id><IBAN>{iban}</IBAN></Id></{role}Acct>"


def document(kind, body):
    return f'<?xml version="1.0"?>\n<Document xmlns="urn:iso:std:iso:20022:tech:xsd:{kind}">{body}</Document>'


def entry(amount, side, more=""):
    booked = "<BookgDt><Dt>2024-03-04</Dt></BookgDt>"
    return f'\n<Ntry><Amt Ccy="EUR">{amount}</Amt><CdtDbtInd>{side}</CdtDbtInd>{booked}{more}</Ntry>'


def detail(amount, more=""):
    return f'<TxDtls><Amt Ccy="EUR">{amount}</Amt><RltdPties>{party("Cdtr", BOB, "Bob")}</RltdPties>{more}</TxDtls>'


def camt(*entries):
    return document(
        "camt.053.001.08",
        f"<BkToCstmrStmt><Stmt><Acct><Id><IBAN>{ANN}</IBAN></Id></Acct>{''.join(entries)}</Stmt></BkToCstmrStmt>",
    )


def pacs(reference):
    return document(
        "pacs.008.001.13",
        f"<FIToFICstmrCdtTrf><GrpHdr><IntrBkSttlmDt>2024-03-04</IntrBkSttlmDt></GrpHdr><CdtTrfTxInf>"
        f"<PmtId><TxId>{reference}</TxId></PmtId>"
        f'<IntrBkSttlmAmt Ccy="EUR">1.250</IntrBkSttlmAmt>{party("Dbtr", ANN.lower(), "Ann")}'
        f"{party('Cdtr', BOB, 'Bob')}</CdtTrfTxInf></FIToFICstmrCdtTrf>",
    )


PAIN = document(
    "pain.001.001.09",
    f"<CstmrCdtTrfInitn><PmtInf><ReqdExctnDt><Dt>2024-03-02</Dt></ReqdExctnDt>{party('Dbtr', ANN, 'Ann')}"
    f'<CdtTrfTxInf><Amt><InstdAmt Ccy="EUR">1.25</InstdAmt></Amt>{party("Cdtr", BOB, "Bob")}</CdtTrfTxInf>'
    "</PmtInf></CstmrCdtTrfInitn>",
)
MT940 = f""":20:1
:25:{BOB}EUR
:28C:1
:60F:C240304EUR0,
:61:2403050305C1,25NTRFNONREF
:86:/CNTP/{ANN}/COBADEFFXXX/Ann//
:61:240305RD7,NTRFNONREF
:61:240305D2,NCHGNONREF
:86:Fee
:62F:C240305EUR6,25
-
"""
MT103 = """{1:F01AAAAGB2LAXXX0000000000}{2:I103BBBBUS33XXXXN}{4:
:20:ONE
:32A:240304USD1234,
:50F:/11
1/Ann
3/FR/Paris
:59:/22
Bob
-}${1:F01AAAAGB2LAXXX0000000000}{2:O1031200240304BBBBUS33AXXX00000000002403041200N}{4:
:20:TWO
:32A:240305USD1234,
:50K:/22
:59:/11
:72:/RETN/59
-}"""


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("account,counterparty,date,amount\nA,B,2024-01-01,-5\nA,C,2024-01-01,7\nA,,2024-01-01,-1", {}),
        (
            "Date,Payee,Paid out,Paid in\n2024-01-01,B,5,\n2024-01-01,C,0.00,7\n2024-01-01,,1,\n"
            "2024-01-01,Closing balance,,1",
            {"statement_of": "A"},
        ),
        ("account,counterparty,date,debit,credit\nA,B,2024-01-01,-5,\nA,C,2024-01-01,,7\nA,,2024-01-01,-1,", {}),
        ("account,counterparty,date,amount,D/C\nA,B,2024-01-01,5,D\nA,C,2024-01-01,7,C\nA,,2024-01-01,1,D", {}),
        (
            "account,counterparty,date,amount,type\nA,B,2024-01-01,5,Debit\n"
            "A,C,2024-01-01,7,Credit\nA,,2024-01-01,1,Debit",
            {},
        ),
    ],
    ids=["signed", "two columns", "signed columns", "direction", "type"],
)
def test_every_form_of_statement_gives_the_same_transfers(write, text, options):
    assert staged(write(text), SIDES, **options) == [("A", "B", 5), ("C", "A", 7), ("A", "(none):A", 1)]


def test_a_statement_must_say_whose_it_is(write):
    table = "Date;Counterparty;Amount\n2024-01-01;B;-5,00\n"
    with pytest.raises(LoadError, match="--statement-of"):
        staged(write(table), SIDES)
    assert staged(write(f"Account;DE89 3704 0044 0532 0130 00 in EUR\n\n{table}"), SIDES) == [(ANN, "B", 5)]


def test_a_payment_on_both_statements_is_one_transfer_in_any_order(workspace, write):
    header = "account,counterparty,date,amount,description\n"
    ours = write(header + "A,B,2024-01-05,-5,Rent\n" * 2 + "A,B,2024-01-05,-9,Late\nA,,2024-01-05,-1,Fee\n", "a.csv")
    theirs = write(
        header + "B,A,2024-01-05,5,From A\n" * 3 + "B,A,2024-01-08,9,From A\nB,,2024-01-05,-1,Fee\n", "b.csv"
    )
    results = []
    for first, second in permutations([ours, theirs]):
        workspace.load(first)
        assert counts(workspace.load(second))[0][1] == 3
        results.append(stored(workspace, "a.id, b.id, t.amount, CASE t.amount WHEN 5 THEN t.id END"))
        workspace.unload(first)
        assert counts(workspace.load(first))[0][1] == 3
        assert len(stored(workspace)) == 6
        assert {name for name, facts in accounts(workspace).items() if facts} == {"(none):A", "(none):B"}
        workspace.unload(first), workspace.unload(second)
    assert results[0] == results[1]
    both = write(ours.read_text() + theirs.read_text().removeprefix(header))
    assert counts(workspace.load(both)) == [(6, 3, 0)]


@pytest.mark.parametrize("has_ids", [True, False])
@pytest.mark.parametrize("order", ["ledger first", "statement first", "together"])
def test_a_payment_in_a_ledger_and_on_a_statement_is_one_transfer(workspace, write, order, has_ids):
    def ledger(name, *days):
        rows = [f"A,B,2024-01-{day:02} 10:00,5,Rent" + has_ids * f",L:{day}" for day in days]
        return write("\n".join(["sender,receiver,timestamp,amount,reference" + has_ids * ",id", *rows]), name)

    lines = "A,B,2024-01-05,-5,To B\nA,C,2024-01-05,-5,To C\nA,B,2024-01-28,-5,To B\n"
    statement, rows = write(f"account,counterparty,date,amount,description\n{lines}", "a.csv"), ledger("1.csv", 5, 15)
    loads = {"ledger first": [rows, statement], "statement first": [statement, rows], "together": [[statement, rows]]}
    for files in loads[order]:
        workspace.load(files)
    first = "To B" if order == "statement first" else "Rent"
    expected = [("B", 5, first), ("B", 15, "Rent"), ("B", 28, "To B"), ("C", 5, "To C")]
    assert sorted(stored(workspace, "b.id, t.at.day, t.reference")) == expected

    # The next day's equal payment is another, and stays one when the statement is taken back.
    assert counts(workspace.load(ledger("2.csv", 5, 6, 15))) == [(1, 2, 0)]
    workspace.unload(statement)
    assert counts(workspace.load(ledger("3.csv", 5, 6))) == [(0, 2, 0)]
    assert sorted(stored(workspace, "t.at.day")) == [(5,), (6,), (15,)]


@given(st.lists(st.tuples(st.sampled_from(VIEWS), st.integers(0, 12)), max_size=14), st.randoms())
def test_matching_loses_nothing_ignores_order_and_is_repeatable(seen, random):
    sightings = [Sighting(view, str(number), (day + 20_000) * DAY) for number, (view, day) in enumerate(seen)]
    found = match("core", sightings, [])
    assert len({(transfer.id, sighting.view) for sighting, transfer in found.items()}) == len(sightings)
    assert all(abs(sighting.at - transfer.at) <= LONGEST_DELAY for sighting, transfer in found.items())
    random.shuffle(sightings)
    assert match("core", sightings, []) == found
    assert match("core", sightings, {transfer.id: transfer for transfer in found.values()}.values()) == found


def test_an_order_a_wire_and_two_statements_are_one_payment(workspace, write):
    texts = [PAIN, camt(entry(1.25, "DBIT", f"<NtryDtls>{detail(1.25)}</NtryDtls>")), pacs("first"), MT940]
    workspace.load([write(text, f"message-{number}") for number, text in enumerate(texts)])
    assert stored(workspace) == [(ANN, BOB, 1.25), (BOB, f"(none):{BOB}", 2)]
    assert accounts(workspace)[ANN] == {"bank": "COBADEFF", "country": "DE", "name": "Ann"}
    assert counts(workspace.load(write(pacs("second")))) == [(1, 0, 0)]


def balance(kind, amount):
    return f"<Bal><Tp><Cd>{kind}</Cd></Tp><Amt>{amount}</Amt><CdtDbtInd>CRDT</CdtDbtInd></Bal>"


LINE = ":61:2403040304{}5,NTRFNONREF\n"
SUMS = {
    "camt balances": camt(balance("OPBD", 10), balance("CLBD", "{}"), entry(5, "DBIT")),
    "camt summary": camt("<TxsSummry><TtlNtries><Sum>{}</Sum></TtlNtries></TxsSummry>", entry(5, "DBIT")),
    "pacs": pacs("x").replace("1.250", "5").replace("<GrpHdr>", "<GrpHdr><CtrlSum>{}</CtrlSum>"),
    "pain": PAIN.replace("1.25", "5").replace("<PmtInf>", "<PmtInf><CtrlSum>{}</CtrlSum>"),
    "MT940": f":20:1\n:25:1\n:60F:C240303EUR10,\n{LINE.format('D') * 2}{LINE.format('RD')}:62F:C240304EUR{{}},",
    "MT942": f":20:1\n:25:1\n:34F:EUR0,\n{LINE.format('C')}:90D:0EUR0,\n:90C:1EUR{{}},",
    "MT102": ":20:1\n:21:a\n:32B:EUR5,\n:50K:/1\n:59:/2\n:32A:240304EUR{},",
}


@pytest.mark.parametrize("kind", SUMS)
def test_a_message_whose_sums_do_not_fit_stops_the_load(write, kind):
    assert "Warning" not in planned(write(SUMS[kind].format(5))).notes
    with pytest.raises(UnclearError, match=r"line \d+: .*\b6\b.*--accept balances"):
        planned(write(SUMS[kind].format(6)))


def test_an_expected_line_of_an_interim_report_is_not_booked(write):
    report = f":20:1\n:25:1\n:34F:EUR0,\n{LINE.format('C')}{LINE.format('ED')}"
    assert planned(write(report))[:2] == ([("(none):1", "1", 5)], [NOT_BOOKED])


def test_accepted_sums_leave_a_warning_and_ultimate_parties_are_shown(workspace, write, tmp_path):
    behind = "<NtryDtls><TxDtls><RltdPties><UltmtDbtr><Nm>Eve</Nm></UltmtDbtr></RltdPties></TxDtls></NtryDtls>"
    path = write(camt(balance("OPBD", 10), balance("CLBD", 6), entry(5, "DBIT", behind)))
    assert "closes with 6" in workspace.load(path, ask=lambda question: question.choices[0])["notes"][0][0]
    [row] = workspace.statement(ANN).to_dict("records")
    assert row["ultimate_sender"] == "Eve"
    traced = workspace.trace(transfer=row["id"], by_transfer=True, report=tmp_path / "trace.html")
    assert list(traced["ultimate_sender"]) == ["Eve"]
    workspace.open_case(trace=traced, subjects=ANN)
    folder = workspace.dossier(1, tmp_path / "dossier")
    for path in (tmp_path / "trace.html", folder / "dossier.html", folder / "transfers.csv"):
        assert "Eve" in path.read_text()


def test_camt_entries(write):
    entries = [
        entry(3, "DBIT", f"<NtryDtls>{detail(1)}{detail(2)}</NtryDtls>"),
        entry(9, "DBIT", "<NtryDtls><Btch><NbOfTxs>4</NbOfTxs></Btch></NtryDtls>"),
        entry(1, "CRDT", "<RvslInd>true</RvslInd>"),
        entry(2, "DBIT", f"<NtryDtls>{detail(2, '<RtrInf/>')}</NtryDtls>"),
        entry(5, "CRDT", "<Sts><Cd>PDNG</Cd></Sts>"),
    ]
    assert staged(write(camt(*entries)), "amount, payments, problem", view="staged") == [
        *((1, None, None), (2, None, None), (9, 4, None)),
        *((1, None, REVERSAL), (2, None, REVERSAL), (5, None, NOT_BOOKED)),
    ]


def test_mt103_takes_banks_from_its_envelope_and_leaves_returns_out(write):
    assert staged(
        write(MT103.replace("\n", "\r\n")), f"{SIDES}, sender_residence, receiver_country, problem", view="staged"
    ) == [
        ("AAAAGB2L/11", "BBBBUS33/22", 1234, "FR", "US", None),
        ("BBBBUS33/22", "AAAAGB2L/11", 1234, None, "GB", REVERSAL),
    ]


def test_entities_are_never_expanded_and_cut_messages_are_refused(write):
    secret = write("hidden", "secret.txt")
    doctype = f'?><!DOCTYPE Document [<!ENTITY a SYSTEM "{secret.as_uri()}">]>'
    for text, cause in (
        (pacs("&a;").replace("?>", doctype), "never expanded"),
        (pacs("x")[:-30], "not well-formed"),
        (MT940.partition(":62F")[0], "cut short"),
        (document("other", "<Other/>"), "not a pacs.008"),
    ):
        with pytest.raises(LoadError, match=cause):
            staged(write(text), SIDES)
