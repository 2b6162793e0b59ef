"""Integration: money that leaves, and comes back looking like a loan or a sale."""

from dataclasses import replace

import numpy as np
import pandas as pd

from moneytrail.runtime.arrays import Floats, Mask
from moneytrail.scenarios.book.book import Book
from moneytrail.scenarios.book.columns import sum_by
from moneytrail.scenarios.book.tally import Tally
from moneytrail.scenarios.library.conduits import MatchLimits, matched_payments
from moneytrail.scenarios.scenario import FAINT, Hits, hits, hits_of, incomes, period, ramp, scenario, size
from moneytrail.scenarios.story import Story

MOST_RETURNS = 8  # a circle's largest payers, each of which is compared with all its payees


class RoundTripLimits(MatchLimits):
    least: float = incomes(4, "that come back")
    days: float = period(60, "within {} days where the parties differ and are at home")


def _routes(tally: Tally, chosen: Mask) -> pd.DataFrame:
    """A row for each payee and payer of a circle of linked customers who are one party, or both abroad.

    The payer's columns end in _back. `sent` is what the payee had got by the time of the payer's last payment.
    """
    book, lines = tally.book, tally.lines.take(chosen)
    group = book.who.group[lines.customer]
    table = pd.DataFrame(
        {name: getattr(lines, name) for name in ("pair", "customer", "other", "account", "day", "value")}
    )
    table["circle"] = np.where(group < 0, -1 - lines.customer, group)
    table = table.assign(abroad=lines.abroad, rarity=book.rarity[lines.country])
    kept = {name: (name, "first") for name in ("circle", "customer", "other", "account", "abroad", "rarity")}
    payers = table[lines.credit].groupby("pair", as_index=False)
    back = payers.agg(**kept, start=("day", "min"), end=("day", "max"), back=("value", "sum"))
    back = back.sort_values("back", ascending=False, kind="stable").groupby("circle").head(MOST_RETURNS)
    sent = table[lines.debit & (lines.abroad | np.isin(lines.other, back.other))]
    both = sent.merge(back, on="circle", suffixes=("", "_back"))
    both = both[(both.day <= both.end) & ((both.other == both.other_back) | (both.abroad & both.abroad_back))]
    kept = {name: (name, "first") for name in both.columns.difference(["pair", "pair_back", "day", "value"])}
    routes = both.groupby(["pair", "pair_back"], as_index=False)
    return routes.agg(**kept, left=("day", "min"), sent=("value", "sum")).query("left < start")


def _strength(routes: pd.DataFrame, kept: float) -> Floats:
    """A loan that is repaid comes back by the way that it went. The more the way back differs, the less innocent."""
    returned, one_party = routes.back / routes.sent, routes.other == routes.other_back
    nearly_all, most = returned.between(1 - kept, 1.03), returned.between(0.55, 1.15)
    abroad, to_another = routes.abroad | routes.abroad_back, routes.customer != routes.customer_back
    disguised = to_another | (routes.account != routes.account_back)
    rare = ramp(routes.rarity + routes.rarity_back, 0.3, 1.4)
    cases = [
        (one_party & disguised & most & abroad, 1),
        (one_party & disguised & most, 0.6),
        (one_party & nearly_all & abroad, 0.35 + 0.4 * rare),
        (to_another & nearly_all, 0.55 + 0.4 * rare),
        (to_another & most, 0.4 + 0.35 * rare),
        (nearly_all & ~one_party, 0.5 * rare),
    ]
    return np.select([case for case, _ in cases], [strength for _, strength in cases]).astype(float)


def _there_and_back(story: Story) -> str:
    if story.lines.credit.all():
        return f"received {story.received()}, after a linked customer had sent about as much away."
    after = f"{story.received()} came back" if story.lines.credit.any() else "about as much came to a linked customer"
    return f"sent {story.sent()}, and afterwards {after}."


@scenario("round trip", RoundTripLimits, explainable=False)
def round_trip(book: Book, limits: RoundTripLimits) -> list[Hits]:
    """Money goes to an outsider and comes back, to the customer or to someone linked, as in a loan-back."""
    least, every = limits.least * book.income, book.lines
    large = every.transfer & ~book.habits.ordinary & (every.value >= least / 10)
    large &= sum_by(every.pair, every.value) >= least
    tally = Tally(book, book.who.known & (book.total(large) > 0))
    lines, large = tally.lines, large[tally.places]

    routes = _routes(tally, large & (lines.other_customer < 0))
    routes["score"] = 95 * _strength(routes, limits.kept) * size(np.minimum(routes.back, routes.sent), least)
    routes = routes[routes.score >= FAINT]
    score, ties = np.zeros(len(tally.customers)), routes[["customer", "customer_back"]].to_numpy(int)
    for end in ties.T:
        np.maximum.at(score, np.searchsorted(tally.customers, end), routes.score)
    until = routes.groupby("pair").end.max().reindex(lines.pair).to_numpy()
    evidence = np.isin(lines.pair, routes.pair_back) | (lines.day <= until)
    return [
        replace(hits_of(tally, score, evidence, _there_and_back), ties=ties),
        hits(tally, *matched_payments(tally, large & lines.debit, large & lines.credit, limits), _there_and_back),
    ]
