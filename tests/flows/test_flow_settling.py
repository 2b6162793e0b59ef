"""Settled scores never move, a later search needs only recent rows, and faulty rows change nothing else."""

from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
import pytest
from flow_town import COLUMNS, SCHEMES, START, ledger_of, noisy, outcome, town, with_planted
from hypothesis import given, settings
from hypothesis import strategies as st

from moneytrail.errors import ConflictError, InputError, MoneytrailError
from moneytrail.flows import FlowParameters, History, NoteKind, detect
from moneytrail.flows.rings import findings
from moneytrail.flows.steps import Position, steps
from moneytrail.ledger import footprint
from moneytrail.settings import Settings

DEFAULTS = Settings()
SETTLING = FlowParameters().step + FlowParameters().look_ahead
OWNED = {"owner": {f"p{n}": f"customer{n // 2}" for n in range(200)}}


@cache
def whole():
    ledger = ledger_of(noisy(), **OWNED)
    return ledger, detect(ledger, DEFAULTS)


def until(day):
    """Accounts that appear later are unknown, so that all numbers differ from the whole ledger's."""
    rows = noisy()[noisy().day < day]
    return ledger_of(rows, **OWNED), rows.index.to_numpy()


@settings(max_examples=4, deadline=None, derandomize=True)
@given(st.integers(70, 235))
def test_later_rows_never_move_a_settled_score(day):
    (early, index), (ledger, found) = until(day), whole()
    before = detect(early, DEFAULTS)
    assert (START.tz_localize("UTC") + pd.Timedelta(days=day) - before.settled_until).days <= SETTLING
    settled = early.at < np.datetime64(before.settled_until.replace(tzinfo=None))
    later = pd.Series(found.score, ledger.key)[index[early.key[settled]]]
    np.testing.assert_allclose(before.score[settled], later, atol=1e-6)
    assert later.any()


def test_going_on_from_a_stored_history_gives_the_result_of_a_whole_search():
    history = None
    for day in (60, 100, 101, 190):
        history = detect(until(day)[0], DEFAULTS, history).history
        history = history and History.from_bytes(history.to_bytes())
    ledger, expected = whole()
    found = detect(ledger, DEFAULTS, history)
    np.testing.assert_allclose(found.score, expected.score, atol=1e-6)
    np.testing.assert_allclose(found.account_score, expected.account_score, atol=1e-6)
    assert (outcome(ledger, found), found.cuts) == (outcome(ledger, expected), expected.cuts)


def test_a_settled_ring_is_not_described_again_unless_one_of_its_parties_gets_another_name(monkeypatch):
    described, describe = [], findings._finding
    monkeypatch.setattr(findings, "_finding", lambda *given: described.append(1) or describe(*given))
    history, (ledger, expected) = detect(until(190)[0], DEFAULTS).history, whole()
    described.clear()
    found = detect(ledger, DEFAULTS, History.from_bytes(history.to_bytes()))
    assert found.findings == expected.findings
    assert len(described) < len(found.findings)

    oldest = min(found.findings, key=lambda finding: finding.end)
    names = ledger.accounts.name.mask(ledger.accounts.index.isin(oldest.suspects), "Ann Example")
    renamed = detect(replace(ledger, accounts=ledger.accounts.assign(name=names)), DEFAULTS, found.history)
    assert "Ann Example" in min(renamed.findings, key=lambda finding: finding.end).reason


def test_with_a_history_only_the_recent_rows_are_needed():
    history = detect(until(190)[0], DEFAULTS).history
    rows = noisy()[noisy().day >= (history.reads_from.replace(tzinfo=None) - START).days]
    recent, (ledger, expected) = ledger_of(rows, **OWNED), whole()
    found = detect(recent, DEFAULTS, history)
    assert len(recent) < 0.6 * len(ledger)
    np.testing.assert_allclose(found.score, pd.Series(expected.score, ledger.key)[rows.index[recent.key]], atol=1e-6)
    assert len(found.history.marks) == len(expected.history.marks)


def test_a_history_of_other_rows_or_settings_is_refused():
    (ledger, found), other = whole(), Settings(reporting_threshold=3_000)
    lacking = ledger.take(ledger.at != ledger.at[ledger.at.searchsorted(np.datetime64(START + pd.Timedelta(days=190)))])
    assert found.history.fits(ledger, DEFAULTS)
    assert not found.history.fits(ledger, other)
    assert not found.history.fits(lacking, DEFAULTS)
    assert not found.history.fits(ledger.take(np.arange(len(ledger)) != 9), DEFAULTS)  # long settled
    with pytest.raises(ConflictError, match="history"):
        detect(ledger, other, found.history)
    with pytest.raises(InputError, match="damaged"):
        History.from_bytes(found.history.to_bytes()[:-100])


@pytest.mark.parametrize(
    ("row", "kind"),
    [
        (("p1", "p2", 6_200, 20), NoteKind.STRAY_DATE),
        (("p1", "p2", -20_000, 20), NoteKind.STRAY_DATE),
        (("p1", "p2", -350, 20), NoteKind.STRAY_DATE),
        (("p100", "p7", 15, 1e30), NoteKind.ABSURD_AMOUNT),
    ],
)
def test_one_absurd_row_changes_nothing_else_and_is_pointed_out(row, kind):
    fan = [(sender, receiver, day - 45, amount) for sender, receiver, day, amount in SCHEMES["gather-scatter"]]
    rows = pd.concat([pd.DataFrame(fan, columns=COLUMNS), town(0, 31)], ignore_index=True)
    clean, faulty = ledger_of(rows), ledger_of(pd.concat([rows, pd.DataFrame([row], columns=COLUMNS)]))
    expected, found = detect(clean, DEFAULTS), detect(faulty, DEFAULTS)
    assert outcome(faulty, found) == outcome(clean, expected) != []
    [note] = [note for note in found.notes if note.kind == kind]
    assert faulty.key[list(note.rows)].tolist() == [len(rows)]


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.lists(st.integers(0, 400), min_size=1, max_size=80), st.integers(1, 60))
def test_each_row_is_judged_once_inside_its_window_and_summarised_after_that(days, most):
    at = np.sort(np.array(days, "datetime64[D]")).astype("datetime64[us]")
    origin = min(days) * 86_400
    parts = list(steps(at, range(len(at)), Position(origin, origin, origin), most, FlowParameters()))
    assert [row for step in parts for row in range(step.own.start, step.own.stop)] == list(range(len(at)))
    for step in parts:
        assert step.window.start <= step.own.start < step.own.stop <= step.window.stop
        assert step.start <= step.next_start <= step.end
        assert all(at[edge - 1] != at[edge] for edge in (step.window.start, step.own.start) if edge)


def test_a_ledger_too_long_to_search_at_once_keeps_each_accounts_history():
    ledger = with_planted(SCHEMES["dormant account"])
    found = detect(ledger, Settings(longest_search=len(ledger) // 4))
    assert any("sleeper" in one.reason and "after 110 days" in one.reason for one in found.findings)
    assert NoteKind.SHORTENED in {note.kind for note in found.notes}


def test_a_ledger_that_would_not_fit_is_refused_with_a_setting_under_which_it_does(monkeypatch):
    monkeypatch.setattr(footprint, "machine_memory_gb", lambda: 12)
    with pytest.raises(MoneytrailError, match="longest_search = ") as refusal:
        footprint.Footprint(60_000_000, 3_000_000, Settings().longest_search).check(server_gb=4)
    shorter = int(str(refusal.value).split("= ")[1].split()[0])
    footprint.Footprint(60_000_000, 3_000_000, shorter).check(server_gb=4)
    with pytest.raises(MoneytrailError, match="Lower scenario_months"):
        footprint.Footprint(60_000_000, 3_000_000, shorter, of_customers=60_000_000).check(server_gb=4)
    with pytest.raises(MoneytrailError, match="larger machine"):
        footprint.Footprint(600_000_000, 3_000_000, shorter).check(server_gb=4)
