"""The rules that need no database."""

import re
from datetime import UTC, datetime
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from records import DAY, transfer, writer

from moneytrail.audit.log import as_json
from moneytrail.cases.narrative.rows import ranges
from moneytrail.cases.verification import check_chain
from moneytrail.errors import MoneytrailError
from moneytrail.ledger import Ledger
from moneytrail.ledger.findings import finding_of
from moneytrail.ledger.identifiers import candidate_ids
from moneytrail.ledger.spelling import is_spelling, spellings, words
from moneytrail.model import time_range as days
from moneytrail.model.cases import Case, case_id
from moneytrail.model.entries import CaseEvent, Decision, Snapshot
from moneytrail.queue.activity import activities
from moneytrail.settings import Settings
from moneytrail.views.customer import LONGEST_SILENCE, _with_quiet_months

LEDGER = {name: transfer(name, *name[:2]) for name in ("ab", "bc", "ab2", "cx", "cy")}


@given(st.lists(st.text(), min_size=1, max_size=6), st.data())
def test_any_edit_or_deletion_breaks_the_chain(notes, data):
    nodes = []
    log = writer(lambda _, labels, entry: nodes.append((set(labels), entry)))
    for note in notes:
        log.append(Decision(about="A", note=note, verdict="dismissed"))
    head = {"number": log.number, "hash": log.hash}
    assert not list(check_chain(nodes, head, []))
    place = data.draw(st.integers(0, len(nodes) - 1))
    assert list(check_chain(nodes[:place] + nodes[place + 1 :], head, []))
    entry = nodes[place][1]
    name = data.draw(st.sampled_from([*entry, "extra"]))
    entry[name] = data.draw((st.text() | st.integers()).filter(lambda value: value != entry.get(name)))
    assert list(check_chain(nodes, head, []))


@given(st.lists(st.tuples(st.sampled_from(["add", "exclude"]), st.sampled_from([*LEDGER, *"abcxy"])), max_size=12))
def test_the_selection_follows_the_last_word_on_each_transfer_and_account(steps):
    case, log = Case("CASE-1"), writer()
    case.apply(log.append(CaseEvent(action="open", evidence=as_json(Snapshot(list(LEDGER.values())).recorded()))))
    for action, name in steps:
        named = {"transfers": [name] * (name in LEDGER), "accounts": [name] * (name not in LEDGER)}
        case.apply(log.append(CaseEvent(note="why", action=action, **named)))
    out = {name for name, action in {name: action for action, name in steps}.items() if action == "exclude"}
    expected = {name for name, row in LEDGER.items() if out.isdisjoint([name, row.sender, row.receiver])}
    assert {row.id for row in case.selection()} == expected


@given(st.sets(st.integers(1, 40)))
def test_cited_ranges_are_exactly_the_rows(rows):
    ends = [[int(end) for end in span.split("-")] for span in ranges(sorted(rows))]
    assert [row for span in ends for row in range(span[0], span[-1] + 1)] == sorted(rows)


@given(st.text("abeosuzAEIOSÄÖÜäöüßéÉøØåÅłŁæçñİ\u0131șЖжёЙΣ\u03c3ςά王김", min_size=1, max_size=8))
def test_a_name_is_among_the_spellings_of_its_own_word(name):
    assume(not re.search("[aAäÄåÅ]æ|[sSș]ß", name))  # no name has these, and their pairs of letters overlap
    [word] = words(name)
    assert re.fullmatch(spellings(word), name)


def test_a_full_name_is_the_same_only_in_another_spelling():
    for typed in ("MUELLER, Juergen", "jurgen muller", "Ju\u0308rgen Mu\u0308ller"):
        assert is_spelling(typed, "Jürgen Müller")
    assert is_spelling("OBrien", "O'Brien")
    for typed, stored in [("Michael Novak", "Michal Novak"), ("Ann Lee", "Ann Lee Ltd"), ("?", "!")]:
        assert not is_spelling(typed, stored)


def test_a_range_includes_its_last_day_in_the_workspace_zone():
    berlin = Settings(timezone="Europe/Berlin")
    expected = days.TimeRange(datetime(2024, 3, 30, 23, tzinfo=UTC), datetime(2024, 3, 31, 22, tzinfo=UTC))
    assert days.TimeRange.given(berlin, "2024-03-31", "2024-03-31") == expected
    assert days.TimeRange.given(berlin, "2024-03-31", "2024-04-01T00:00") == expected
    assert days.day(berlin, "30d") == days.today(berlin) + 30 * DAY
    for since, until in [("2024-04-01", "2024-03-31"), (None, "9999-12-31"), (None, "soon")]:
        with pytest.raises(MoneytrailError, match=until):
            days.TimeRange.given(berlin, since, until)


def test_account_ids_as_people_type_them():
    assert "DE02120300000000202051" in candidate_ids(" de02 1203 0000 0000 2020 51")
    assert candidate_ids("0xAbC") == ["0xAbC", "0xabc"]
    assert candidate_ids("AbC") == ["AbC"]


def test_a_mistyped_year_adds_few_months_to_a_customers_table():
    assert _with_quiet_months(["2024-11", "2025-01"], "2025-02") == ["2024-11", "2024-12", "2025-01", "2025-02"]
    assert len(_with_quiet_months(["1970-01", "2024-11"], "9024-11")) == 2 * (1 + LONGEST_SILENCE)


def test_case_ids_as_people_type_them():
    assert {case_id(typed) for typed in ("CASE-7", " case 7", "case-007", "7", 7)} == {"CASE-7"}
    assert case_id("7", bare=False) is None


def test_no_query_changes_or_deletes_an_entry():
    queries = {path.name: path.read_text() for path in (Path(__file__).parents[2] / "cypher").rglob("*.cypher")}
    touching = {name: text for name, text in queries.items() if re.search(r":(Entry|Decision|CaseEvent)\b", text)}
    assert touching
    assert not [name for name, text in touching.items() if re.search(r"\b(DELETE|REMOVE|SET)\b", text)]


def test_an_outsider_has_no_past_and_no_peers_to_be_held_against():
    days = pd.date_range("2024-01-01", periods=60)
    ledger = Ledger.from_frame(pd.DataFrame({"sender": "a", "receiver": "b", "timestamp": days, "amount": 10.0}))
    finding = finding_of(ledger, "flows", "surge", [59], {"surge": 1.0}, "Odd.")
    [both] = activities(ledger, ledger.accounts.id.eq("a").to_numpy(), [finding])
    assert {(one.outsider, bool(one.usual), bool(one.peers)) for one in both} == {
        (None, True, True),
        (True, False, False),
    }
