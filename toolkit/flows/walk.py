"""The walk through a ledger, step by step, with what each step hands to the next."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from moneytrail.flows.baseline.rates import Baseline
from moneytrail.flows.baseline.summary import Summary
from moneytrail.flows.baseline.traffic import Traffic
from moneytrail.flows.history import History
from moneytrail.flows.marks import Marks
from moneytrail.flows.scope import Scope
from moneytrail.flows.signals.search import Search, search
from moneytrail.flows.steps import Position, Step, steps
from moneytrail.ledger.strays import credibly_dated


@dataclass(frozen=True)
class Judged:
    step: Step
    traffic: Traffic
    baseline: Baseline
    search: Search
    own: slice  # the step's own transfers, as `traffic` numbers them
    marks: Marks  # of those
    summary: Summary  # the next step's past


def searched_rows(scope: Scope, earlier: History | None) -> range:
    """Those with credible dates. A history knows where they begin."""
    ledger, p = scope.ledger, scope.parameters
    dated = credibly_dated(ledger.at, p.stray_rows, p.stray_gap)
    first = ledger.at.searchsorted(np.datetime64(earlier.position.origin, "s")) if earlier else dated.start
    return range(int(first), dated.stop)


def walk(scope: Scope, dated: range, resume: tuple[Position, Summary, Marks] | None = None) -> Iterator[Judged]:
    """Judge the `dated` rows, from the ledger's beginning or from where an earlier walk had settled."""
    if not dated:
        return
    origin = int(scope.seconds(slice(dated.start, dated.start + 1))[0])
    position, past, marks = resume or (Position(origin, origin, origin), Summary.empty(scope.parties), Marks.joined())
    suspicion = np.zeros(len(scope.ledger), bool)

    def suspect(marks: Marks) -> None:
        p = scope.parameters
        sure = marks.scores & (marks.odds > p.suspect_odds) & (marks.member * marks.weight > p.suspect_member)
        suspicion[marks.row[sure]] = True

    suspect(marks)
    for step in steps(scope.ledger.at, dated, position, scope.settings.longest_search, scope.parameters):
        traffic = Traffic.of(scope, step, past, ~suspicion[step.window])
        baseline = Baseline.of(traffic)
        own = slice(*traffic.row.searchsorted([step.own.start, step.own.stop]).tolist())
        found = search(traffic, baseline, own)
        suspect(marks := Marks.of(traffic, baseline, found, own))
        if step.next_start > step.start:
            past = traffic.summarised(step.next_start, ~suspicion[traffic.row])
        yield Judged(step, traffic, baseline, found, own, marks, past)
        del traffic, baseline, found  # or two windows would be in memory
