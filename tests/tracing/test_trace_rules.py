"""The rules and the walk, without a database."""

import random
from collections import Counter, defaultdict
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from moneytrail.errors import MoneytrailError
from moneytrail.tracing.rules import CENT, Rule, all_units, exact, split, units
from moneytrail.tracing.statements import Credits, Payments, Statement
from moneytrail.tracing.walk import Limits, Walk


def walk(rows, start, rule=Rule.PRO_RATA, backward=False, pseudo=(), queries=None, zero=False, **limits):
    """Rows are (time, sender, receiver, amount). `start` is some accounts, or the place of one row."""
    credits, payments = defaultdict(list), defaultdict(list)
    for key, (at, sender, receiver, amount) in enumerate(rows):
        payer, payee = (receiver, sender) if backward else (sender, receiver)
        payments[payer].append((at, amount, payee, key))
        credits[payee].append((at, amount))

    def statement(name):
        columns = (
            kind(*(list(zip(*lines[name], strict=True)) or [()] * len(kind._fields)))
            for kind, lines in ((Credits, credits), (Payments, payments))
        )
        return Statement(*columns, backward, zero, name in pseudo)

    def read(accounts):
        ([] if queries is None else queries).append(set(accounts))
        return {name: statement(name) for name in accounts}

    if isinstance(start, int):
        seeds = {rows[start][2 if backward else 1]: {start}}
    else:
        seeds = {name: {key for *_, key in payments[name]} for name in start}
    return Walk(read, seeds, rule, backward, Limits(**limits))


def held(done):
    return {account: float(exact(holder.held)) for account, holder in done.holders.items() if holder.held}


MIXED = [(1, "X", "B", 100), (2, "A", "B", 100), (3, "Y", "B", 50), (4, "B", "C", 125), (5, "B", "D", 50)]


@pytest.mark.parametrize(
    ("rule", "expected"),
    [
        (Rule.PRO_RATA, {"B": 30, "C": 50, "D": 20}),
        (Rule.FIFO, {"B": 25, "C": 25, "D": 50}),
        (Rule.LIFO, {"C": 75, "D": 25}),
        (Rule.LOWEST_BALANCE, {"B": 75, "D": 25}),
    ],
)
def test_each_rule_gives_the_answer_worked_by_hand(rule, expected):
    assert held(walk(MIXED, "A", rule)) == expected


@pytest.mark.parametrize(
    ("rule", "expected"),
    [
        (Rule.PRO_RATA, {"X": 50, "A": 50, "Y": 25}),
        (Rule.FIFO, {"X": 100, "A": 25}),
        (Rule.LIFO, {"A": 75, "Y": 50}),
        (Rule.LOWEST_BALANCE, {"X": 100, "A": 25}),
    ],
)
def test_backward_by_hand(rule, expected):
    assert held(walk(MIXED, "C", rule, backward=True)) == expected


def test_a_later_deposit_does_not_restore_the_lowest_balance():
    rows = [(1, "A", "B", 100), (2, "B", "C", 70), (3, "X", "B", 500), (4, "B", "D", 400)]
    assert held(walk(rows, "A", Rule.LOWEST_BALANCE)) == {"B": 30, "C": 70}


def test_money_does_not_leave_before_it_came():
    assert held(walk([(1, "B", "C", 80), (2, "A", "B", 100)], "A")) == {"B": 100}


def test_an_account_that_pays_more_than_it_got_had_money_before_or_got_it_unseen():
    rows = [(1, "A", "B", 100), (2, "B", "C", 100), (3, "B", "D", 150)]
    least, zero = walk(rows, "A"), walk(rows, "A", zero=True)
    assert (held(least), least.holders["B"].statement.opening) == ({"C": 40, "D": 60}, units(150))
    assert held(zero) == {"C": 100}
    assert held(walk(rows, "D", backward=True)) == {"A": 60, "B": 90}
    assert held(walk(rows, "D", backward=True, zero=True)) == {"B": 150}


def test_money_that_returns_to_the_source_is_counted_once():
    done = walk([(1, "A", "B", 100), (2, "B", "A", 100), (3, "A", "C", 130)], "A")
    assert (held(done), done.holders["A"].started) == ({"C": 130}, units(130))


def test_transfers_of_one_day_chain_whatever_their_names():
    rows = [(1, "B", "D", 100), (1, "E", "B", 60), (1, "Z", "E", 60), (1, "S", "Z", 60), (1, "S", "B", 40)]
    assert held(walk(rows, "S")) == {"D": 100}


def test_a_circle_within_one_day_is_reported_and_moves_on_later():
    done = walk([(1, "A", "B", 100), (1, "B", "C", 100), (1, "C", "B", 100), (2, "B", "D", 100)], "A")
    assert (held(done), done.circled) == ({"D": 100}, units(50))


def test_cash_joins_no_accounts():
    assert held(walk([(1, "A", "CASH", 100), (2, "CASH", "B", 100)], "A", pseudo={"CASH"})) == {"CASH": 100}


def test_small_amounts_keep_their_decimals():
    assert held(walk([(1, "A", "B", 0.0003), (1, "X", "B", 0.0001), (2, "B", "C", 0.0004)], "A")) == {"C": 0.0003}


def test_sums_beyond_64_bits_stay_exact():
    rows = [(1, "A", "B", 9e10), (1, "X", "B", 9e10), (2, "B", "C", 0.02), (3, "B", "D", 9e10), (4, "Y", "B", 1e17)]
    assert held(walk(rows, "A")) == {"B": 44_999_999_999.99, "C": 0.01, "D": 45e9}


def test_a_hubs_likely_payees_are_read_together_and_the_others_not_at_all():
    rows = [(0, "A", "hub", 100), (0, "X", "hub", 1e6)]
    rows += [(at, "hub", f"payee {at}", 1 if at % 100 else 90) for at in range(1, 3_001)]
    queries = []
    assert len(held(walk(rows, "A", queries=queries))) == 31
    assert list(map(len, queries)) == [1, 1, 30]


def test_limits_leave_the_money_where_they_cut_and_spare_the_reading():
    rows = [(1, "A", "B", 100), (1, "A", "small", 1), (2, "B", "C", 100), (2, "small", "D", 1), (3, "C", "E", 100)]
    queries = []
    done = walk(rows, "A", queries=queries, hops=2, floor=units(5))
    assert held(done) == {"C": 100, "small": 1}
    assert all(holder.cut == holder.held for holder in done.holders.values())
    assert queries == [{"A"}, {"B"}]


@pytest.mark.parametrize("name", ["Pro rata", "pro_rata", "prorata", "FIFO", "lib", "lowest intermediate balance"])
def test_rules_are_named_as_people_type_them(name):
    assert Rule.named(name).value[0] == name[0].lower()


def test_an_unknown_rule_lists_the_known_ones():
    with pytest.raises(MoneytrailError, match="fifo"):
        Rule.named("poison")


def ledgers(times, unique=False):
    row = st.tuples(
        times, st.sampled_from("ABCDE"), st.sampled_from("ABCDE"), st.integers(1, 10**5).map(lambda c: c / 100)
    )
    rows = row.filter(lambda row: row[1] != row[2])
    return st.lists(rows, min_size=4, max_size=30, unique_by=(lambda row: row[0]) if unique else None)


TIED, UNTIED = ledgers(st.integers(0, 4)), ledgers(st.integers(0, 99), unique=True)
LIMITS = st.fixed_dictionaries(
    {}, optional={"zero": st.booleans(), "hops": st.integers(1, 3), "floor": st.integers(0, 10**10)}
)


@given(
    TIED | UNTIED,
    st.sampled_from(["A", "AB", 0]),
    st.sampled_from(Rule),
    st.booleans(),
    st.sampled_from(["", "A", "E"]),
    LIMITS,
)
def test_no_cent_is_lost_or_made(rows, start, rule, backward, pseudo, limits):
    done = walk(rows, start, rule, backward, pseudo, **limits)
    change = Counter()
    for flow in done.flows:
        assert 0 < flow.traced <= units(rows[flow.key][3])
        assert flow.traced % CENT == 0
        change[flow.payer] -= flow.traced
        change[flow.payee] += flow.traced
    assert len({flow.key for flow in done.flows}) == len(done.flows)
    for account, holder in done.holders.items():
        assert 0 <= holder.cut <= holder.held == holder.started + change[account]
    assert sum(holder.held - holder.started for holder in done.holders.values()) == 0
    seeds = {key: units(rows[key][3]) for keys in done.seeds.values() for key in keys}
    assert seeds.items() <= {flow.key: flow.traced for flow in done.flows}.items()


@given(TIED, st.sampled_from(Rule), st.booleans(), st.randoms())
def test_the_order_of_rows_means_nothing(rows, rule, backward, random):
    shuffled = random.sample(rows, len(rows))
    assert held(walk(shuffled, "A", rule, backward)) == held(walk(rows, "A", rule, backward))


@given(UNTIED)
def test_pro_rata_agrees_with_a_plain_pass_in_fractions(rows):
    balance, traced = defaultdict(Fraction), defaultdict(Fraction)
    for key in sorted(range(len(rows)), key=rows.__getitem__):
        _, sender, receiver, amount = rows[key]
        amount = Fraction(str(amount))
        balance[sender] = max(balance[sender], amount)
        part = traced[sender] * amount / balance[sender]
        traced[sender] -= part
        traced[receiver] += amount if key == 0 else part
        balance[sender] -= amount
        balance[receiver] += amount
    found = held(walk(rows, 0, zero=True))
    for account, amount in traced.items():
        assert found.get(account, 0) == pytest.approx(float(amount), abs=0.005 * len(rows))


@given(UNTIED, st.sampled_from([Rule.PRO_RATA, Rule.FIFO, Rule.LIFO]), st.booleans())
def test_forward_and_backward_agree_on_what_two_transfers_share(rows, rule, zero):
    rows = sorted(rows)
    last = len(rows) - 1
    forward = sum(flow.traced for flow in walk(rows, 0, rule, zero=zero).flows if flow.key == last)
    backward = sum(flow.traced for flow in walk(rows, last, rule, backward=True, zero=zero).flows if flow.key == 0)
    assert abs(forward - backward) <= len(rows) * CENT  # each rounds in its own order


@given(st.lists(st.integers(1, 10**9), min_size=1), st.fractions(0, 1))
def test_shares_add_up_and_fit(parts, fraction):
    traced = int(sum(parts) * fraction)
    shares = split(traced, parts)
    assert sum(shares) == traced
    assert all(0 <= share <= part for share, part in zip(shares, parts, strict=True))


@pytest.mark.parametrize("rule", Rule)
def test_passing_over_a_hubs_quiet_moments_changes_no_result(rule, monkeypatch):
    for seed in range(24):
        dice, backward, zero = random.Random(seed), seed % 2 == 1, seed % 3 == 0
        ends = [dice.sample(["hub", dice.choice("ABCD")], 2) for _ in range(120)]
        rows = [(at, *pair, round(dice.lognormvariate(0, 2), 2 + seed // 16) + 0.25) for at, pair in enumerate(ends)]
        found = []
        for stride in (8, 1_000):
            monkeypatch.setattr("moneytrail.tracing.statements.STRIDE", stride)
            done = walk(rows, 100 if backward else 20, rule, backward, zero=zero)
            found.append((done.flows, held(done), [holder.unseen for holder in done.holders.values()]))
        assert found[0] == found[1]


@given(st.lists(st.floats(0, 1e17) | st.integers(0, 10**9).map(lambda cents: cents / 100)))
def test_many_amounts_are_converted_as_one_is(amounts):
    assert all_units(np.array(amounts, float)).tolist() == list(map(units, amounts))
