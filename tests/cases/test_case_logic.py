"""The rules that need no database."""

import re
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from moneytrail.audit.log import LABELS, Writer, as_json
from moneytrail.cases.case import Case, case_id
from moneytrail.cases.evidence import account_ids
from moneytrail.cases.statuses import Rulings
from moneytrail.cases.verification import check_chain
from moneytrail.errors import MoneytrailError
from moneytrail.ledger.spelling import is_spelling, spellings, words
from moneytrail.model import time_range as days
from moneytrail.reports.narrative import counted_once, ranges
from moneytrail.settings import Settings

NOW = datetime(2024, 5, 1, tzinfo=UTC)
DAY = timedelta(days=1)
LEDGER = {
    name: {"id": name, "sender": sender, "receiver": receiver, "value": value, "timestamp": NOW}
    for name, sender, receiver, value in [
        ("ab", "a", "b", 500),
        ("bc", "b", "c", 500),
        ("small", "a", "b", 199),
        ("large", "a", "b", 200),
        ("cx", "c", "x", 1),
        ("cy", "c", "y", 1),
    ]
}


def writer():
    return Writer(lambda *_, **__: [], "ann", "neo4j", NOW, 0, "")


def alert(*transfers, id="A", **facts):
    accounts = sorted({LEDGER[name][side] for name in transfers for side in ("sender", "receiver")})
    return {"id": id, "transfers": list(transfers), "accounts": accounts, "typology": "chain"} | facts


def judge(log, verdict, one):
    values = [LEDGER[name]["value"] for name in one["transfers"]]
    facts = {name: one.get(name) for name in ("transfers", "accounts", "aliases")}
    log.append("decision", one["id"], verdict=verdict, values=values, **facts)


def state(log, one, at=NOW):
    [found] = Rulings(log.written, at, lambda ids, _: [LEDGER[name] for name in ids]).states([one])
    return found["status"] + " reopened" * found["reopened"]


@pytest.mark.parametrize(
    ("now", "expected"),
    [
        (["ab"], "dismissed"),
        (["ab", "bc", "small"], "dismissed"),
        (["ab", "bc", "cx"], "dismissed"),
        (["ab", "bc", "large"], "dismissed reopened"),
        (["ab", "bc", "small", "cx"], "dismissed reopened"),
        (["ab", "bc", "cx", "cy"], "dismissed reopened"),
    ],
)
def test_only_a_fifth_more_money_or_new_accounts_reopen(now, expected):
    judge(log := writer(), "dismissed", alert("ab", "bc"))
    assert state(log, alert(*now)) == expected


def test_joined_rings_keep_the_graver_verdict_until_decided_as_one():
    judge(log := writer(), "suspicious", alert("ab", id="B"))
    judge(log, "dismissed", alert("bc"))
    joined = alert("ab", "bc", aliases=["B"])
    assert state(log, joined) == "suspicious reopened"
    judge(log, "dismissed", joined)
    assert state(log, joined) == state(log, alert("ab", id="B")) == "dismissed"


def test_a_piece_split_off_a_decided_ring_does_not_return():
    judge(log := writer(), "dismissed", alert("ab", "bc"))
    assert state(log, alert("bc", id="B", first_raised=NOW + DAY)) == "dismissed"
    assert state(log, alert("bc", id="B", first_raised=NOW - DAY)) == "open"  # it was a matter of its own then
    log.now += 2 * DAY
    judge(log, "suspicious", alert("ab"))
    assert state(log, alert("bc", id="B", first_raised=NOW + DAY)) == "dismissed"


def test_a_suppressed_account_hides_only_what_it_wholly_explains():
    (log := writer()).append("suppression", "a", scope="account", until=NOW + DAY)
    assert state(log, alert("ab", "large")) == "suppressed"
    assert state(log, alert("ab", "bc")) == "open"
    assert state(log, alert("ab"), at=NOW + DAY) == "open"
    judge(log, "suspicious", alert("ab"))
    assert state(log, alert("ab", "large")) == "suspicious reopened"


def test_a_suppression_keeps_to_its_typology_and_its_ring():
    (log := writer()).append("suppression", "a", scope="account", until=NOW + DAY, typology="cycle")
    log.append("suppression", "B", scope="alert", until=NOW + DAY)
    assert state(log, alert("ab")) == "open"
    assert state(log, alert("ab", typology="cycle")) == state(log, alert("bc", id="B")) == "suppressed"
    assert state(log, alert("ab", "bc", aliases=["B"])) == "open"


@given(st.lists(st.text(), min_size=1, max_size=6), st.data())
def test_any_edit_or_deletion_breaks_the_chain(notes, data):
    log = writer()
    nodes = [({"Entry", *LABELS["decision"]}, log.append("decision", "A", note, verdict="dismissed")) for note in notes]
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
    case.apply(log.append("case", case.id, action="open", evidence=as_json({"transfers": list(LEDGER.values())})))
    for action, name in steps:
        named = {"transfers": [name] * (name in LEDGER), "accounts": [name] * (name not in LEDGER)}
        case.apply(log.append("case", case.id, "why", action=action, **named))
    out = {name for name, action in {name: action for action, name in steps}.items() if action == "exclude"}
    expected = {name for name, row in LEDGER.items() if out.isdisjoint([name, row["sender"], row["receiver"]])}
    assert {row["id"] for row in case.selection()} == expected


@given(st.sets(st.integers(1, 40)))
def test_cited_ranges_are_exactly_the_rows(rows):
    ends = [[int(end) for end in span.split("-")] for span in ranges(sorted(rows))]
    assert [row for span in ends for row in range(span[0], span[-1] + 1)] == sorted(rows)


def test_money_is_counted_once_in_time_order():
    def once(*transfers):
        names = ("sender", "receiver", "timestamp", "amount", "currency")
        return counted_once([dict(zip(names, (*one, "EUR")[:5], strict=True)) for one in transfers], {"CASH"})

    assert once(("a", "b", 1, 10.1), ("b", "c", 2, 9), ("c", "a", 3, 9.2)) == "10.30 EUR"
    assert once(("b", "c", 1, 9), ("a", "b", 2, 10)) == "19 EUR"
    assert once(("b", "c", 1, 9), ("a", "b", 1, 10)) == "10 EUR"
    assert once(("a", "CASH", 1, 10), ("CASH", "b", 2, 10)) == "20 EUR"
    assert once(("a", "b", 1, 10), ("b", "c", 2, 9, "USD")) is None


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
    start, end = days.span(berlin, "2024-03-31", "2024-03-31")
    assert (start, end) == (datetime(2024, 3, 30, 23, tzinfo=UTC), datetime(2024, 3, 31, 22, tzinfo=UTC))
    assert days.day(berlin, "30d") == days.today(berlin) + 30 * DAY
    for since, until in [("2024-04-01", "2024-03-31"), (None, "9999-12-31"), (None, "soon")]:
        with pytest.raises(MoneytrailError, match=until):
            days.span(berlin, since, until)


def test_account_ids_as_people_type_them():
    assert "DE02120300000000202051" in account_ids(" de02 1203 0000 0000 2020 51")
    assert account_ids("0xAbC") == ["0xAbC", "0xabc"]
    assert account_ids("AbC") == ["AbC"]


def test_case_ids_as_people_type_them():
    assert {case_id(typed) for typed in ("CASE-7", " case 7", "case-007", "7", 7)} == {"CASE-7"}
    assert case_id("7", bare=False) is None


def test_no_query_changes_or_deletes_an_entry():
    queries = {path.name: path.read_text() for path in (Path(__file__).parents[2] / "cypher").rglob("*.cypher")}
    touching = {name: text for name, text in queries.items() if re.search(r":(Entry|Decision|CaseEvent)\b", text)}
    assert touching
    assert not [name for name, text in touching.items() if re.search(r"\b(DELETE|REMOVE|SET)\b", text)]
