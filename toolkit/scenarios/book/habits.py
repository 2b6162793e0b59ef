"""What is ordinary in a statement: wages, rent, bills and shopping, told by their rhythm and by who else has them."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from moneytrail.runtime.arrays import Floats, Ints, Mask
from moneytrail.runtime.compiled import compiled
from moneytrail.scenarios.book.columns import Columns, previous, sum_by
from moneytrail.scenarios.book.customers import Customers
from moneytrail.scenarios.book.lines import Lines

STEADY_MONTHS, STEADY_A_MONTH = 3, 5  # the fewest months, and the most payments in each
STEADY_CHANGE, FIXED_CHANGE = 0.25, 0.04  # from one payment to the next
SETTLED_DAYS = 45  # a dealing that began so soon after the history did has probably always been there
WELL_KNOWN, REGULARS = 12, 3  # customers who deal with a party at all, and steadily
# In typical monthly incomes, the largest purchase and the largest steady payments that need no more explanation.
SHOPPING, PRIVATE_STANDING, FIRM_STANDING = 0.4, 1.2, 3.0


@dataclass(frozen=True)
class Habits(Columns):
    """By line."""

    ordinary: Mask  # a person's income and living costs, or a firm's overheads and card takings
    steady: Mask  # its pair deals month after month, in much the same amounts
    first: Mask  # of its pair
    began: Floats  # the day of its pair's first line
    pair_months: Ints  # in how many months its pair deals
    months_so_far: Ints  # and in how many it has dealt, up to this line
    reach: Ints  # how many customers deal with the far side


class _Pairs:
    """By pair: its rhythm, and the standing of its far side among all customers."""

    def __init__(self, lines: Lines, who: Customers, months: int) -> None:
        self.is_first, self.months_so_far, alike, same = _rhythm(lines.pair, lines.month, lines.value)
        self.first = first = lines.take(self.is_first)  # pairs are numbered in this order
        count, self.total = np.bincount(lines.pair), np.bincount(lines.pair, lines.value).astype(float)
        self.usual = self.total / count
        self.months, last = np.zeros((2, len(first)), np.int32)
        np.maximum.at(self.months, lines.pair, self.months_so_far)
        np.maximum.at(last, lines.pair, lines.month)
        monthly = first.transfer & (
            self.months >= np.maximum(min(STEADY_MONTHS, months), 0.7 * (last - first.month + 1))
        )
        monthly &= count <= STEADY_A_MONTH * self.months
        self.steady, self.fixed = (monthly & (kept >= 0.6 * (count - 1)) for kept in (alike, same))
        self.settled = first.day <= np.fmax(who.opened[first.customer], 0) + SETTLED_DAYS

        party = first.other + 1
        side, before = party * 2 + first.credit, previous(party)
        is_new_customer = (before < 0) | (first.customer[before] != first.customer)
        self.reach = (sum_by(party, is_new_customer) * first.transfer).astype(np.int32)
        self.has_regulars = sum_by(side, self.steady) >= REGULARS
        self.well_known = first.transfer & (np.bincount(side)[side] >= WELL_KNOWN)
        # The geometric mean is what its other customers pay, whatever one of them does.
        self.its_usual = np.exp(sum_by(side, np.bincount(lines.pair, np.log(lines.value))) / sum_by(side, count))


@compiled
def _rhythm(pair: Ints, month: Ints, value: Floats) -> tuple[Mask, Ints, Ints, Ints]:
    """By line: whether it is its pair's first, and the pair's months so far. By pair: its steady and fixed amounts."""
    count = pair.max() + 1 if len(pair) else 0
    is_first, so_far = np.zeros(len(pair), np.bool_), np.ones(len(pair), np.int32)
    last, alike, same = np.full(count, -1), np.zeros(count, np.int32), np.zeros(count, np.int32)
    for line in range(len(pair)):
        before, last[pair[line]] = last[pair[line]], line
        is_first[line] = before < 0
        if before >= 0:
            so_far[line] = so_far[before] + (month[line] != month[before])
            change = abs(value[line] / value[before] - 1)
            alike[pair[line]] += change <= STEADY_CHANGE
            same[pair[line]] += change <= FIXED_CHANGE
    return is_first, so_far, alike, same


def habits_of(lines: Lines, who: Customers, holder: Ints, is_firm: Mask, income: float, months: int) -> Habits:
    """`holder` and `is_firm` are by account. What holds for a whole pair is worked out once, and then looked up."""
    pairs, pair, at_home = _Pairs(lines, who, months), lines.pair, ~lines.abroad
    first, steady, fixed, settled = pairs.first, pairs.steady, pairs.fixed, pairs.settled
    # The tax office, a utility, a lender, a card acquirer.
    institution = (pairs.well_known & pairs.has_regulars)[pair] & at_home
    shopping = (
        pairs.well_known[pair] & at_home & (lines.value <= np.minimum(5 * pairs.its_usual, SHOPPING * income)[pair])
    )

    small = fixed & (pairs.usual <= PRIVATE_STANDING * income)
    living = shopping | (institution & ((fixed | (steady & settled))[pair] | (lines.value <= SHOPPING * income)))
    living |= (small & settled)[pair] | ((small & pairs.has_regulars & (pairs.reach > REGULARS))[pair] & at_home)
    group = np.append(who.group, -1)
    housekeeping = (fixed & settled)[pair] & (who.group >= 0)[lines.customer]
    housekeeping[housekeeping] = group[lines.customer[housekeeping]] == group[lines.other_customer[housekeeping]]
    of_persons = (living & lines.debit) | housekeeping
    credits = lines.credit & ~who.firm[lines.customer]
    of_persons[credits] |= _income(lines.take(credits), pairs, who, income)

    # Wages may vary. What a firm pays another in varying amounts is trade.
    standing = (fixed | (steady & (pairs.usual <= SHOPPING * income)))[pair] | (steady[pair] & ~is_firm[lines.account])
    standing &= at_home & (pairs.usual <= FIRM_STANDING * income)[pair]
    # No firm pays half of all it spends in tax or rent, so such a payee is an exchange or the like.
    main_payee = pairs.total > 0.5 * sum_by(first.customer, pairs.total * first.debit)
    overheads = (institution & (fixed | ~main_payee)[pair]) | shopping | standing
    of_firms = np.where(lines.credit, institution & (pairs.months > 2)[pair], overheads)

    own_elsewhere = (first.other == holder[who.account][first.customer])[pair] & at_home
    card_or_fee = ~lines.transfer & ~lines.cash
    ordinary = np.where(who.firm[lines.customer], of_firms, of_persons) | own_elsewhere | card_or_fee
    counts = pairs.months[pair], pairs.months_so_far, pairs.reach[pair]
    return Habits(ordinary, steady[pair], pairs.is_first, first.day[pair], *counts)


def _income(credits: Lines, pairs: _Pairs, who: Customers, income: float) -> Mask:
    """A person's wages, pension, rents and refunds. Repeating a payment does not make it one of them."""
    pair, customer = credits.pair, credits.customer
    usual, steady, settled, months = pairs.usual[pair], pairs.steady[pair], pairs.settled[pair], pairs.months[pair]
    declared = np.nan_to_num(who.declared, nan=3 * income)[customer]
    modest = usual <= np.maximum(PRIVATE_STANDING * income, 1.3 * declared)
    employer = pairs.has_regulars[pair] & ~credits.abroad & (months > 1)
    month = np.cumsum((np.diff(customer, prepend=0) != 0) | (np.diff(credits.month, prepend=0) != 0))
    pay = employer & settled & (steady | modest)
    # Any other steady payer is taken for an employer where there is no other: first an old one, then a new one.
    for payers in (steady & settled & (modest | (usual <= FIRM_STANDING * income)), (employer | steady) & modest):
        payers &= sum_by(month, pay) == 0
        pay |= payers & (usual == pd.Series(usual * payers).groupby(month).transform("max").to_numpy())
    pay |= steady & employer & (sum_by(month, pay) == 0)
    pay = sum_by(pair, pay) > 0.5 * np.bincount(pair)[pair]
    rent = pairs.fixed[pair] & (usual <= PRIVATE_STANDING * income)
    is_landlord = sum_by(customer, rent & settled & (previous(pair) < 0) & ~pay) > 1
    refund = pairs.well_known[pair] & ~credits.abroad & (credits.value <= income)
    refund &= pairs.has_regulars[pair] | (months <= 2)
    return np.asarray(pay | (rent & (settled | is_landlord)) | refund)
