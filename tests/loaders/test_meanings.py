"""What could change a row's meaning is understood, or stops the load with an option that settles it."""

import pytest
from load_helpers import planned

from moneytrail import Workspace
from moneytrail.loaders import LoadError, UnclearError
from moneytrail.loaders.mapping.words import directions, is_booked

RIGHT = [("A", "B", 5), ("C", "A", 7)]


def statement(columns, out, received, *more):
    """A pays B, and C pays A."""
    rows = [f"account,counterparty,date,{columns}", f"A,B,2024-01-01,{out}", f"A,C,2024-01-02,{received}", *more]
    return "\n".join(rows)


def ledger(columns, first, second, *more):
    return "\n".join([f"from,to,date,{columns}", f"A,B,2024-01-01,{first}", f"C,A,2024-01-02,{second}", *more])


UNDERSTOOD = {
    "words in any column": statement("amount,Verso", "5,Dare", "7,Avere"),
    "a pair of letters": statement("amount,Kind", "5,W", "7,D"),
    "phrases": statement("amount,type", "5,Transfer out", "7,Transfer in"),
    "a scale above the header": "All amounts are in cents\n" + ledger("amount", "500", "700"),
    "the other half": statement("Paid in,Spent", ",5", "7,"),
    "cents": statement("amountInCents", "-500", "700"),
    "a column of units": ledger("amount,unit", "500,cents", "700,cents"),
    "a flag for errors": ledger("amount,isError", "5,0", "7,0", "A,D,2024-01-03,9,1"),
    "a status in one row": ledger("amount,Status", "5,", "7,", "A,D,2024-01-03,9,Error(0)"),
    "a reason in every status": ledger(
        "amount,status", "5,Paid", "7,Paid", *(f"A,D,2024-01-03,9,Failed: code {code}" for code in range(700))
    ),
    "a status of something else": ledger("amount,kyc_status,state", "5,pending,NY", "7,rejected,CA"),
    "a status for a date": statement("amount", "-5", "7", "A,D,offen,-9"),
    "newest first": statement("amount,balance", "-5,12", "7,17"),
    "balances in French": statement("amount,memo", "-5,", "7,", "A,,2024-01-31,2,Solde final"),
    "a total that agrees": ledger("amount", "5", "7", "Total,,,12"),
    "a quoted word": ledger("memo,amount", '"Best" shop,5', '"a "b", c",7'),
    "one UETR twice": ledger("amount,uetr", f"5,{'a' * 36}", f"7,{'b' * 36}", f"A,B,2024-01-02,4.9,{'a' * 36}"),
    "words that only look like a status": ledger(
        "amount,type,reverse_charge,cancellable", "5,Bank draft,1,1", "7,NSF,0,1"
    ),
    "a flag for debits": statement("amount,is_debit", "5,true", "7,false"),
    "a word beside the amount": statement("amount", "DR 5", "7 Bij"),
    "a reason for failing": ledger("amount,failure_reason", "5,", "7,none", "A,D,2024-01-03,9,No funds"),
    "a status in Hungarian": ledger("amount,Állapot", "5,Teljesült", "7,Teljesült", "A,D,2024-01-03,9,Elutasítva"),
    "a header in Spanish": "Fecha operación;Cuenta origen;Cuenta destino;Importe\n2024-01-01;A;B;5\n2024-01-02;C;A;7",
    "from and to in German": "Datum;Von;An;Betrag\n2024-01-01;A;B;5\n2024-01-02;C;A;7",
    "from and to with a word for account": "Date;Du;Au;De compte;À compte;Montant\n"
    "2024-01-01;2024-01-01;2024-01-31;A;B;5\n2024-01-02;2024-01-01;2024-01-31;C;A;7",
    "a core system's header": "TRN_DT|AC_NO|CONTRA_AC|TRAN_AMT|DRCR_IND|DEL_FLG\n20240101|A|B|5|D|N\n"
    "20240102|A|C|7|C|N\n20240103|A|D|9|D|Y",
    "a header in Chinese": "交易日期,账号,对方账号,借贷标志,交易金额\n20240101,A,B,借,5\n20240102,A,C,贷,7",
    "signed legs": ledger("amount", "-5", "-7", "A,B,2024-01-01,5", "C,A,2024-01-02,7"),
    "a pending section": "Pending\naccount,counterparty,date,amount\nA,D,2024-01-03,-9\nPosted\n"
    + statement("amount", "-5", "7"),
    "a signed journal": "line,voucher,account,date,amount\n1,V1,A,2024-01-01,-5\n2,V1,B,2024-01-01,5\n"
    "3,V2,A,2024-01-01,7\n4,V2,C,2024-01-01,-7",
    "an accountant's zero": statement("debit,credit", "$5.00,$ -", "$ -,$7.00"),
    "a return's code": ledger("amount,Return Code", "5,", "7,", "A,D,2024-01-03,9,R01"),
    "a remark on failed rows only": ledger(
        "amount,status,Answer", "5,OK,Approved", "7,OK,Approved", "A,D,2024-01-03,9,Failed,No funds"
    ),
    "a status by its root": ledger("amount,Statut", "5,Accepté", "7,Confirmée", "A,D,2024-01-03,9,Programmé"),
    "names with further words": "Wire Day,Remitter CIF Acct,Bene Core Acct,Wire Amount,VAT Amount\n"
    "2024-01-01,A,B,5,1\n2024-01-02,C,A,7,1",
    "a date and an amount by their cells": "from,to,Birth date,Foo,Bar\n"
    "A,B,1980-01-01,2024-01-01,5.00\nC,A,1975-01-01,2024-01-02,7.00",
    "a failure in any code": ledger("amount,stage", "5,FUNDS_SENT", "7,FUNDS_SENT", "A,D,2024-01-03,9,AML_REJECTED"),
    "a test payment": ledger("amount,livemode", "5,true", "7,true", "A,D,2024-01-03,9,false"),
    "a divisor": ledger("amount,divisor", "500,100", "7000,1000"),
    "a day of deletion": ledger("amount,deleted_at", "5,", "7,", "A,D,2024-01-03,9,2024-01-04"),
    "a scale in the header": ledger("Amount (in lakhs)", "0.00005", "0.00007"),
    "receipts and payments": statement("amount,Voucher", "5,Payment", "7,Receipt"),
    "a unit above the header": "Unit: cents\n" + ledger("amount", "500", "700"),
    "an error's code": ledger("amount,error_code", "5,", "7,", "A,D,2024-01-03,9,E105"),
    "initials of the header": statement("amount,Cargo/Abono", "5,C", "7,A"),
    "a card network's codes": ledger("amount,resp_code", "5,00", "7,00", "A,D,2024-01-03,9,51"),
    "dinars": statement("amount,currency", "-5.000,KWD", "7.000,KWD"),
    "Arabic digits": statement("amount", "-\u0665\u066b\u0660", "\u0667"),
    "rules and a footer cut at commas": statement("amount", "-5", "7", "***,***,***,***", ",,Saldo awal: 2,000"),
    "a footer's blank day of booking": statement(
        "Date posted,amount", "2024-01-01,-5", "2024-01-02,7", ",,See art. 7 of the terms."
    ),
    "the parts of a batch": statement("amount,balance,part", "-5,10,\n,X,,,,2\n,Y,,,,3", "7,17,"),
    "a check of a card": statement("debit,credit,amount", "5,,-5", ",7,7", "A,D,2024-01-03,,,0.00"),
    "lines saved as one cell": '"from,""to"",date,amount"\n"A,""B"",2024-01-01,5";\nC,A,2024-01-02,7',
    "a scale in Chinese": ledger("金额(万元)", "0.0005", "0.0007"),
    "a scale in Russian": ledger("Сумма тыс.", "0.005", "0.007"),
    "a Japanese scale above the header": "単位:千円\n" + ledger("amount", "0.005", "0.007"),
    "a Japanese minus": statement("amount", "△5", "7"),
    "a hold on a card": ledger("amount,type", "5,Sale", "7,Sale", "A,D,2024-01-03,9,Pre-Auth"),
    "a pending row without a date": statement("amount,status", "-5,Booked", "7,Booked", "A,D,-,-9,Pending"),
    "a month's total with a date": statement("amount", "-5", "7", "A,Total January 2024,2024-01-31,2"),
    "a balance carried in Japanese": statement("amount", "-5", "7", "A,繰越,2024-01-01,20"),
    "the side of the balance": statement("amount,balance,Balance Dr/Cr", "-5,3,Dr", "7,4,Cr"),
    "legs in two columns": ledger("debit,credit", "5,", "7,", "A,B,2024-01-01,,5", "C,A,2024-01-03,,7"),
}


@pytest.mark.parametrize("name", UNDERSTOOD)
def test_what_is_safe_to_understand_needs_no_option(write, name):
    assert planned(write(UNDERSTOOD[name])).transfers == RIGHT


UNCLEAR = {
    "only money in": (statement("amount,Code,Land", "5,1,IN", "7,2,IN"), "--map direction=Code --debit-word 1"),
    "neither clearly": (statement("amount,direction", "5,B", "7,A"), "--debit-word B"),
    "whether money moved": (
        ledger("amount,status", "5,00", "7,00", "A,D,2024-01-03,9,51"),
        "--map status=status --booked-word 00",
    ),
    "not one certain time zone": (ledger("amount,timezone", "5,IST", "7,IST"), "--map timezone="),
    "only credit is negative": (statement("debit,credit", "5,", ",-7"), "--negative absolute"),
    "is blank in some": (
        ledger("amount,Completed Date", "5,2024-01-01", "7,2024-01-02", "A,D,2024-01-03,9,"),
        "--skip 'Completed Date='",
    ),
    "newest rows have no": (statement("amount,balance", "-5,10", "7,17", "A,D,2024-01-03,-9,"), "--skip balance="),
    "'PENDING Shop'": (
        statement("amount,memo", "-5,", "7,", "A,D,2024-01-03,-9,PENDING Shop"),
        "--skip 'memo=PENDING Shop'",
    ),
    "one row with each": (
        ledger("amount,leg", "5,1", "7,1", "A,B,2024-01-01,5,2", "C,A,2024-01-02,7,2"),
        "--map direction=leg",
    ),
    "could be the amount": (ledger("Foo,Bar", "5.00,1.50", "7.00,2.50"), "--map amount=Foo"),
    "'Prel. Shop'": (statement("amount", "-5", "7", "A,Prel. Shop,2024-01-03,-9"), "--skip 'counterparty=Prel. Shop'"),
    "rises by each figure": (
        statement("debit,credit,balance", ",5,10", "7,,17"),
        "--map debit=credit --map credit=debit",
    ),
    "adds up to its amount": (
        ledger("amount,ref,Invoice amount", "5,P1,2", "7,P2,7", "A,B,2024-01-01,5,P1,3"),
        "--map id=ref",
    ),
    "payment API": (ledger("amount,currency", "500,usd", "700,usd"), "--scale 2"),
    "negative for credits": (
        "id,account,date,amount,debit,credit\n1,A,2024-01-01,-5,,5\n1,B,2024-01-01,5,5,\n"
        "2,C,2024-01-02,-7,,7\n2,A,2024-01-02,7,7,",
        "--map amount=amount",
    ),
    "fixed width": (ledger("amount", "000000500", "000000700"), "--scale 2"),
    "may be the scale": (ledger("amount,factor", "500,0.01", "700,0.01"), "--scale 2"),
    "each row has a figure": (statement("Foo,Bar", "5.00,", ",7.00"), "--map debit=Foo --map credit=Bar"),
    "leaves it as it was": (
        statement("amount,memo,balance", "-5,x,10", "7,y,17", "A,,2024-01-02,17,Übertrag,17"),
        "--skip 'memo=Übertrag'",
    ),
    "are in 'groats'": (ledger("Amount (in groats)", "500", "700"), "--scale 2"),
    "by the rows between": (
        "account,counterparty,date,amount,memo\nA,,2024-01-01,20,Z\nA,B,2024-01-01,-5,x\nA,,2024-01-01,15,Z\n"
        "A,C,2024-01-02,7,y\nA,,2024-01-02,22,Z",
        "--skip memo=Z",
    ),
    "has nothing": (statement("amount,Other", ",5", "7,"), "--map credit=amount --map debit=Other"),
    "falls by each positive": (statement("amount,balance", "5,15", "-7,22"), "--positive out"),
    "does not follow": (statement("amount,balance", "-5,15", "7,122"), "--accept balances"),
    "'Total' is 112.00": (ledger("amount", "5", "7", "Total,,,112"), "--accept balances"),
    "sums of the rows above": (
        statement("amount,memo", "-5,x", "7,y", "A,,2024-01-31,-5,Forgalom", "A,,2024-01-31,7,Forgalom"),
        "--skip memo=Forgalom",
    ),
}


@pytest.mark.parametrize("evidence", UNCLEAR)
def test_what_is_not_stops_with_an_option_that_gives_the_right_transfers(write, evidence):
    text, flags = UNCLEAR[evidence]
    with pytest.raises(UnclearError, match=evidence) as stop:
        planned(write(text))
    [choice] = [choice for choice in stop.value.choices if choice.flags == flags]
    assert planned(write(text), **choice.options).transfers == RIGHT


def test_a_running_balance_shows_the_debits_and_credits_in_any_language(write):
    rows = ["2024-01-01,Zuq,,7.00,107.00", "2024-01-02,Wox,5.00,,102.00", "2024-01-03,Yeb,,1.50,103.50"]
    for ordered in (rows, rows[::-1]):
        text = "Xa;b\nXc\nXd\nXe\nXf\nQa,Qb,Qc,Qd,Qe\n" + "\n".join(ordered)
        found = planned(write(text), statement_of="A", columns="receiver = 'A', amount, reference")
        assert found.transfers == [(False, 5, "Wox"), (True, 1.5, "Yeb"), (True, 7, "Zuq")]
        assert "'Qc' for debit" in found.notes


def test_a_running_balance_shows_what_two_unknown_words_mean(write):
    text = statement("amount,Foo,balance", "5,X,95", "7,Y,102", "A,D,2024-01-03,9,X,93")
    assert planned(write(text)).transfers == sorted([*RIGHT, ("A", "D", 9)])


def test_a_zone_is_understood_or_asked_for(write):
    def hour(header, zone="", **options):
        text = f"from,to,amount,{header}\nA,B,5,2024-07-01 10:00{zone}"
        return planned(write(text), columns='hour("at")', **options).transfers[0][0]

    assert hour("Time (ET)") == 14
    assert hour("time,Zone", ",Tokyo Standard Time") == 1
    with pytest.raises(LoadError, match="'IST', which is not one certain"):
        hour("Time (IST)")
    with pytest.raises(UnclearError, match="'-420', which is not one certain"):
        hour("time,utc_offset_minutes", ",-420")


def test_a_column_that_could_be_the_other_party_is_asked_about(write):
    path = write("date,amount,memo,Foo\n2024-01-01,-5,x,Bo Chan\n2024-01-02,7,y,Cy Dunn")
    with pytest.raises(UnclearError, match="--map counterparty=Foo"):
        planned(path, statement_of="A")


def test_a_statements_parties_are_told_apart_by_which_stays_the_same(write):
    text = "Posted Account,date,amount,OP Account,Source\n1001,2024-01-01,-5,2002,Feed\n1001,2024-01-02,7,3003,Manual"
    assert planned(write(text)).transfers == [("1001", "2002", 5), ("3003", "1001", 7)]
    text = "account,date,amount,Counterparty account,Counterparty IBAN\nA,2024-01-01,-5,2002,\nA,2024-01-02,7,,3003"
    assert planned(write(text)).transfers == [("3003", "A", 7), ("A", "2002", 5)]
    text = "date,amount,payer,payee\n2024-01-01,-5,Ann Lee,B\n2024-01-02,7,C,"
    assert planned(write(text), statement_of="A").transfers == RIGHT
    refund = ledger("amount", "5000", "7000", *["E,F,2024-01-03,9"] * 30, "G,H,2024-01-03,-1")
    assert ("E", "F", 9) in planned(write(refund), statement_of="A").transfers  # a ledger beside A's statement


def test_a_status_in_an_unknown_column_is_not_taken_for_a_description(write):
    text = (
        "date,amount,Foo\n2024-01-01,-5,Contabilizzato\n2024-01-02,7,Contabilizzato\n2024-01-03,-9,Non contabilizzato"
    )
    assert planned(write(text), statement_of="A", columns="amount").transfers == [(5,), (7,)]


def test_another_amounts_currency_is_not_taken(write):
    text = statement("amount,Local amount,Local currency,Posted currency", "-5,-6,USD,EUR", "7,7,EUR,EUR")
    assert planned(write(text), columns="DISTINCT currency").transfers == [("EUR",)]
    with pytest.raises(UnclearError, match="as if they were in one currency"):
        planned(write(statement("amount,currency,balance", "-5,USD,10", "7,EUR,17")))


def test_a_second_amount_has_its_scale_too(write):
    def value(columns, second, **options):
        text = ledger(f"currency,{columns}", f"EUR,500,500{second}", f"NGN,10000,2500{second}")
        return planned(write(text), columns="amount, value", **options).transfers[-1]

    assert value("amount,received_amount,received_currency", ",EUR", scale=2) == (100, 25)
    assert value("amount_cents,received_amount_cents,received_currency", ",EUR") == (100, 25)
    assert value("amount_cents,base_amount_cents", "") == (100, 25)


def test_a_leg_with_an_unknown_word_is_not_loaded_beside_its_twin(write):
    path = write(ledger("amount,dr_cr", "5,D", "7,D", "A,B,2024-01-01,5,C", "C,A,2024-01-02,7,Cx"))
    with pytest.raises(UnclearError, match="line 5 is neither"):
        planned(path)
    assert planned(path, credit_words="Cx").transfers == RIGHT


def test_a_refund_does_not_hide_an_unknown_direction_nor_a_heading_another_account(write):
    with pytest.raises(UnclearError, match="hardly any money out"):
        planned(write(statement("amount,Code", "500,1", "700,2", "A,B,2024-01-03,-5,1")))
    section = "Account: {}\ndate,counterparty,amount\n2024-01-01,B,-5\n"
    assert planned(write(section.format("K1"))).transfers == [("K1", "B", 5)]
    with pytest.raises(LoadError, match=r"line 5: .* K2"):
        planned(write(section.format("K1") + section.format("K2")))


def test_one_leg_against_several_and_a_fee_with_its_payments_id(write):
    journal = "id,account,date,debit,credit\nJ,A,2024-01-01,12,\nJ,B,2024-01-01,,10\nJ,F,2024-01-01,,2"
    assert planned(write(journal)).transfers == [("A", "B", 10), ("A", "F", 2)]
    fee = "id,from,to,date,amount,type\n1,A,B,2024-01-01,10,Payment\n1,A,B,2024-01-01,2,Fee"
    assert planned(write(fee), columns="amount, id = '1'").transfers == [(2, False), (10, True)]


def test_a_zone_in_a_column_or_in_the_header(write):
    rows = "from,to,amount,time,Where\na,b,1,2024-07-01 12:00,Asia/Tokyo\na,b,2,2024-07-01 12:00,UTC+05:30\n"
    rows += "a,b,3,2024-07-01 12:00,BST\na,b,4,2024-01-01 12:00,GMT\na,b,5,2024-07-01T12:00:00Z,Asia/Tokyo"
    clocks = [clock for _, clock in planned(write(rows), columns='amount, "at"::TIME::VARCHAR').transfers]
    assert clocks == ["03:00:00", "06:30:00", "11:00:00", "12:00:00", "12:00:00"]
    header = write("from,to,amount,Date (UTC+8)\na,b,1,2024-07-01 12:00")
    assert planned(header, columns='hour("at")').transfers == [(4,)]


def test_words_are_never_taken_for_more_than_they_say():
    assert directions(["D", "C", "X"]) == {"D": -1, "C": 1}
    assert directions(["A", "B"]) == directions(["Debit card refund"], in_phrases=True) == {}
    said = ["Umsatz gebucht", "Not completed", "Failed: no funds", "Not cancelled", "Partially paid"]
    assert [is_booked(text, is_status=True) for text in said] == [True, False, False, None, None]
    assert is_booked("Cancelled order 17") is None


def test_an_answer_is_asked_for_once_and_a_saved_layout_is_known_by_its_header(workspace, write):
    asked = []

    def ask(question):
        asked.append(question)
        return question.choices[0]

    first = write(statement("amount,Code", "500,1", "700,2"))
    assert workspace.load(first, scale=2, ask=ask, save_layout="bank")["written"].tolist() == [2]
    workspace.load(write("account,counterparty,date,amount,Code\nA,D,2024-02-01,900,1", "later.csv"), ask=ask)
    found = workspace.db.query("MATCH (a)-[t:TRANSFER]->(b) RETURN a.id, b.id, t.amount ORDER BY t.at")
    assert found.to_numpy().tolist() == [["A", "B", 5], ["C", "A", 7], ["A", "D", 9]]
    assert len(asked) == 1
    shared = Workspace(first.parent / "colleague").load(
        first, layout=workspace.folder / "layouts/bank.toml", dry_run=True
    )
    assert [row["amount"] for row in shared["sample"][0]] == [5, 7]


def test_many_small_amounts_against_a_large_one_may_be_a_cards(write):
    rows = [f"A,{shop},2024-01-01,{amount}" for shop, amount in zip("BCDE", (5, 7, 9, -30), strict=True)]
    with pytest.raises(UnclearError, match="--positive out"):
        planned(write("\n".join(["account,counterparty,date,amount", *rows])))


def test_a_statement_may_give_its_currency_and_each_date_once(write):
    text = "Currency:,SGD\n" + statement("amount,balance", "-5,10", "7,17", "A,D,,-9,8")
    assert planned(write(text), columns='amount, currency, day("at")').transfers[1:] == [(7, "SGD", 2), (9, "SGD", 2)]


def test_of_two_amounts_a_statements_is_the_one_that_its_balance_follows(write):
    text = statement(
        "amount,currency,Billed amount (UAH),balance", "-5,UAH,-5,10", "1,EUR,7,17", "A,D,2024-01-03,2,UAH,2,19"
    )
    assert planned(write(text), columns="amount, currency").transfers == [(2, "UAH"), (5, "UAH"), (7, "UAH")]


def test_the_holders_sign_overrules_the_order_of_a_request(write):
    text = ledger("amount", "-5", "7", "D,A,2024-01-03,-9")
    assert planned(write(text), statement_of="A").transfers == sorted([*RIGHT, ("A", "D", 9)])


@pytest.mark.parametrize(("balance", "payments"), [(17, 3), (24, 4)])
def test_balances_tell_a_new_page_from_an_overlap(write, balance, payments):
    first = write(statement("amount,memo,balance", "-5,x,10", "7,y,17"), "1.csv")
    rows = f"A,C,2024-01-02,7,y,{balance}\nA,D,2024-01-03,-9,z,{balance - 9}"
    second = write(f"account,counterparty,date,amount,memo,balance\n{rows}", "2.csv")
    assert len(planned(first, second).transfers) == payments


@pytest.mark.parametrize("parties", ["A,B", "B,A"])
def test_a_refund_runs_against_its_sale_in_either_order_of_parties(write, parties):
    text = ledger("amount,type", "5,Sale", "7,Fee", f"{parties},2024-01-03,2,Refund")
    assert planned(write(text)).transfers == sorted([*RIGHT, ("B", "A", 2)])


def test_a_header_names_its_zone_in_any_script(write):
    text = "from,to,Дата и время (мск),amount\nA,B,2024-01-02 01:00,5"
    assert planned(write(text), columns='"at"::VARCHAR').transfers == [("2024-01-01 22:00:00",)]


def test_a_currency_that_is_filled_only_beside_a_foreign_amount_is_that_amounts(write):
    text = statement("Foreign amount,currency,amount", "6,EUR,-5", ",,7")
    assert planned(write(text), currency="GBP", columns="amount, currency").transfers == [(5, "GBP"), (7, "GBP")]


@pytest.mark.parametrize("memo", ["Sold", "B/F Trading", "Übertrag"])
def test_a_word_that_may_name_a_balance_hides_no_payment(write, memo):
    text = statement("amount,memo", "-5,x", "7,y", f"A,,2024-01-03,-9,{memo}")
    assert planned(write(text)).transfers == [("A", "(none):A", 9), *RIGHT]
