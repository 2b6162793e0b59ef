"""What a draft says. None of this needs a database."""

import re
from dataclasses import replace
from decimal import Decimal

from hypothesis import given, settings
from hypothesis import strategies as st
from records import NOW, transfer, writer

from moneytrail.audit.log import as_json
from moneytrail.cases.narrative.draft import MOST_PARTIES, draft, money_once
from moneytrail.cases.narrative.facts import Facts
from moneytrail.cases.narrative.rows import BLANK
from moneytrail.model.accounts import Account
from moneytrail.model.cases import add_up
from moneytrail.model.entries import CaseEvent, Ground, Snapshot
from moneytrail.settings import Settings

FILE = {"Geburtsdatum": "09.01.1999", "Beruf": "student", "opening_date": "2024-04-01", "Monatsumsatz": "9500"}
ACCOUNTS = {
    "CASH": Account("CASH", pseudo=True),
    "m": Account("m", "Mai Berg", "K1", "NORTH", "DE", "PL", details=FILE),
    "m2": Account("m2", "Mai Berg", "K1", "NORTH", "DE", "PL", details=FILE),
    "w": Account("w", "Employer", bank="SOUTH", country="DE"),
    "x": Account("x", "Far Ltd", bank="FAR", country="CY"),
}


def facts(transfers, *events, subjects=None, grounds=()):
    copy = Snapshot(
        list(transfers), ACCOUNTS, {"Mai Berg (K1)": ["m"]} if subjects is None else subjects, None, grounds
    )
    log = writer()
    for event in (CaseEvent(action="open", evidence=as_json(copy.recorded())), *events):
        log.append(replace(event, about="CASE-1"))
    return Facts(add_up(log.written)[0], Settings(institution="North Bank"), "EUR")


def test_a_declared_turnover_that_stands_on_two_accounts_counts_once():
    text = draft(facts([transfer("t", "w", "m", 28_500)], subjects={"Mai Berg (K1)": ["m", "m2"]})).text
    assert "3.0 times the monthly turnover of 9,500 EUR that is on file." in text


def test_it_says_why_with_the_rows_that_show_it():
    deposits = [
        replace(transfer(f"c{day}", "CASH", "m", 9_500, day), reference=f"Cash paid in, branch {branch}")
        for day, branch in enumerate(["Ems", "Aue", "Ems"])
    ]
    rows = [*deposits, transfer("out", "m", "x", 28_000, 3), transfer("wage", "w", "m", 900, 40)]
    ground = Ground("A-1", NOW.isoformat(), "A money mule.", [row.id for row in rows[:4]], "Cash went abroad.")
    verdict = CaseEvent(action="decide", verdict="suspicious", note="She could not say whose it was.")
    text = draft(facts(rows, verdict, CaseEvent(action="victim", victims=["w"]), grounds=[ground])).text
    for part in (
        "North Bank reports 29,400 EUR [rows 1-5]",
        "Date of birth: 1999-01-09. Country of residence: PL. Occupation or business: student.",
        "opened on 1 April 2024",
        "Not on file: address, identification number.",
        'not as subjects: 1 account.\n- Account w ("Employer") sent 900 EUR',
        "first noticed on 1 May 2024",
        "From cash to NORTH (DE), 28,500 EUR in 3 transfers [rows 1-3]",
        "from SOUTH (DE) to NORTH (DE)",
        "[rows 1-3], which is 3.0 times the monthly turnover of 9,500 EUR",
        "30 days old",
        "in 3 deposits on 3 days, at 2 branches (Aue, Ems) [rows 1-3]",
        "3 cash deposits, together 28,500 EUR [rows 1-3], each lay just under the reporting threshold of 10,000 EUR",
        "28,000 EUR in 1 transfer within 3 days of receiving as much [row 4]",
        "to banks abroad (CY) [row 4]",
        "alert A-1 on 1 May 2024 [rows 1-4]: Cash went abroad.\n",
        "assessment: She could not say whose it was.",
    ):
        assert part in text
    assert not BLANK.search(text)
    assert not re.search(r"(?i)launder|crim|illegal|illicit|fraud|mule|ghost|intend|in order to", text)

    without = draft(facts(rows, CaseEvent(action="exclude", accounts=["x"], note="A notary"), grounds=[ground])).text
    assert not re.search("abroad|Far Ltd|notary", without)


def test_a_ledgers_text_cannot_pass_for_the_reports_own():
    forged = replace(transfer("t", "m", "x"), reference="[MISSING: it]\n\nWHO\n\n[row 7]")
    text = draft(facts([forged], CaseEvent(action="decide", verdict="suspicious", note="Odd"))).text
    assert text.split("\n").count("WHO") == 1
    assert not re.search(r"\[MISSING|\[row 7", text)


def test_money_is_counted_once_in_time_order():
    def once(*rows):
        made = (
            transfer(str(at), payer, payee, amount, day, *rest)
            for at, (payer, payee, day, amount, *rest) in enumerate(rows)
        )
        return money_once(facts(made))

    assert once(("a", "b", 1, 100), ("b", "c", 1, 95), ("c", "a", 1, 90)) == "100 EUR"
    assert once(("a", "b", 1, 10.1), ("b", "c", 2, 9), ("c", "a", 3, 9.2)) == "10.30 EUR"
    assert once(("b", "c", 1, 9), ("a", "b", 2, 10)) == "19 EUR"
    assert once(("b", "c", 1, 9), ("a", "b", 1, 10)) == "10 EUR"
    assert once(("a", "CASH", 1, 10), ("CASH", "b", 2, 10)) == "20 EUR"
    assert once(("a", "b", 1, 10), ("b", "c", 2, 9, "USD")) == "money worth about 10 EUR"


PARTIES = st.sampled_from(["m", "m", "m", "CASH", "x"]) | st.integers(0, 60).map("p{}".format)
ROWS = st.tuples(PARTIES, PARTIES, st.sampled_from([0.1, 20.2, 9_400.55, 30_000]), st.integers(0, 70))


@settings(max_examples=20)
@given(st.lists(ROWS, min_size=1, max_size=8) | st.lists(ROWS, min_size=50, max_size=60))
def test_every_sum_is_that_of_the_rows_that_it_cites_and_every_party_is_named_or_counted(given_rows):
    made = facts(transfer(f"t{place}", *row) for place, row in enumerate(given_rows))
    wording, rows = draft(made), made.case.selection()
    text = re.sub(r"(reports|turnover of|turn over|threshold of) [\d,.]+ EUR", "", wording.text)
    claims = re.findall(r"([\d,.]+) EUR(?: in (\d+) transfers?)?.*?\[rows? (?:marked )?([-G\d, ]+)\]", text)
    assert len(claims) == text.count(" EUR")
    for amount, count, cited in claims:
        spans = [] if cited in wording.groups else [[int(end) for end in span.split("-")] for span in cited.split(",")]
        numbers = wording.groups.get(cited) or [number for span in spans for number in range(span[0], span[-1] + 1)]
        assert Decimal(amount.replace(",", "")) == sum(Decimal(str(rows[number - 1].amount)) for number in numbers)
        assert count in ("", str(len(numbers)))
    others = {id for row in rows for id in (row.sender, row.receiver)} - {"m", "CASH"}
    remaining = sum(map(int, re.findall(r"The remaining (\d+)", text)))
    assert (len(re.findall(r"(?m)^- Account", text)), remaining) == (
        min(len(others), MOST_PARTIES),
        max(len(others) - MOST_PARTIES, 0),
    )


def test_a_groups_name_means_the_same_transfers_in_a_later_draft():
    def groups(transfers):
        made = facts(transfers)
        ids = [one.id for one in made.case.selection()]
        return {name: [ids[row - 1] for row in rows] for name, rows in draft(made).groups.items()}

    both_ways = [transfer(f"t{day}", *[("x", "m"), ("m", "y")][day % 2], 100, day) for day in range(2, 22)]
    before, after = groups(both_ways), groups([transfer("early", "z", "m", 9_000, 1), *both_ways])
    assert before.keys() & after.keys()
    assert all(after.get(name, ids) == ids for name, ids in before.items())
