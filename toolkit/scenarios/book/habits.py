"""What is ordinary in a statement: wages, rent, bills and shopping, told by their rhythm and by who else has them."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from moneytrail.runtime.arrays import Floats, Ints, Mask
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


class _Dealings:
    """By line: the rhythm of its pair, and the standing of its far side among all customers."""

    def __init__(self, lines: Lines, months: int) -> None:
        pair, before = lines.pair, previous(lines.pair)
        self.first = before < 0
        count = sum_by(pair, np.ones(len(lines)))
        opens_month = self.first | (lines.month != lines.month[before])
        self.months, self.so_far = sum_by(pair, opens_month), pd.Series(opens_month).groupby(pair).cumsum().to_numpy()
        self.began, self.usual = sum_by(pair, lines.day * self.first), sum_by(pair, lines.value) / count
        span = sum_by(pair, np.where(self.first, 1, lines.month - lines.month[before]))
        monthly = lines.transfer & (self.months >= np.maximum(min(STEADY_MONTHS, months), 0.7 * span))
        monthly &= count <= STEADY_A_MONTH * self.months
        change = np.where(self.first, np.inf, abs(lines.value / lines.value[before] - 1))
        self.steady, self.fixed = (
            monthly & (sum_by(pair, change <= most) >= 0.6 * (count - 1)) for most in (STEADY_CHANGE, FIXED_CHANGE)
        )
        party = lines.other + 1
        side = party * 2 + lines.credit
        self.reach = sum_by(party, _first_with_party(lines)) * lines.transfer
        self.has_regulars = sum_by(side, self.first & self.steady) >= REGULARS
        self.well_known = lines.transfer & ~lines.abroad & (sum_by(side, self.first) >= WELL_KNOWN)
        # The geometric mean is what its other customers pay, whatever one of them does.
        self.its_usual = np.exp(sum_by(side, np.log(lines.value)) / sum_by(side, np.ones(len(lines))))


def _first_with_party(lines: Lines) -> Mask:
    before = previous(lines.other + 1)
    return np.asarray((before < 0) | (lines.customer[before] != lines.customer))


def habits_of(lines: Lines, who: Customers, holder: Ints, is_firm: Mask, income: float, months: int) -> Habits:
    """`holder` and `is_firm` are by account."""
    pairs = _Dealings(lines, months)
    settled = pairs.began <= np.fmax(who.opened[lines.customer], 0) + SETTLED_DAYS
    institution = pairs.well_known & pairs.has_regulars  # the tax office, a utility, a lender, a card acquirer
    small = pairs.usual <= PRIVATE_STANDING * income

    shopping = pairs.well_known & (lines.value <= np.minimum(5 * pairs.its_usual, SHOPPING * income))
    living = (
        shopping
        | (institution & (pairs.fixed | (pairs.steady & settled) | (lines.value <= SHOPPING * income)))
        | (pairs.fixed & small & settled)
    )
    living |= pairs.fixed & small & pairs.has_regulars & ~lines.abroad & (pairs.reach > REGULARS)
    # Wages may vary. What a firm pays another in varying amounts is trade.
    standing = pairs.fixed | (pairs.steady & (~is_firm[lines.account] | (pairs.usual <= SHOPPING * income)))
    # No firm pays half of all it spends in tax or rent, so such a payee is an exchange or the like.
    main_payee = sum_by(lines.pair, lines.value) > 0.5 * sum_by(lines.customer, lines.value * lines.debit)
    overheads = (
        (institution & (pairs.fixed | ~main_payee))
        | shopping
        | (standing & ~lines.abroad & (pairs.usual <= FIRM_STANDING * income))
    )
    of_firms = np.where(lines.credit, institution & (pairs.months > 2), overheads)
    of_persons = np.where(lines.credit, _income(lines, pairs, who, settled, income), living)
    own_elsewhere = (lines.other == holder[who.account][lines.customer]) & ~lines.abroad
    group = np.append(who.group, -1)
    housekeeping = pairs.fixed & settled & (group[lines.customer] >= 0)
    housekeeping &= group[lines.customer] == group[lines.other_customer]
    card_or_fee = ~lines.transfer & ~lines.cash
    ordinary = np.where(who.firm[lines.customer], of_firms, of_persons | housekeeping) | own_elsewhere | card_or_fee
    counts = (count.astype(np.int32) for count in (pairs.months, pairs.so_far, pairs.reach))
    return Habits(ordinary, pairs.steady, pairs.first, pairs.began, *counts)


def _income(lines: Lines, pairs: _Dealings, who: Customers, settled: Mask, income: float) -> Mask:
    """A person's wages, pension, rents and refunds. Repeating a payment does not make it one of them."""
    declared = np.nan_to_num(who.declared, nan=3 * income)[lines.customer]
    modest = lines.credit & (pairs.usual <= np.maximum(PRIVATE_STANDING * income, 1.3 * declared))
    employer = lines.credit & pairs.has_regulars & ~lines.abroad & (pairs.months > 1)
    month = np.cumsum((np.diff(lines.customer, prepend=0) != 0) | (np.diff(lines.month, prepend=0) != 0))
    pay = employer & settled & (pairs.steady | modest)
    # Any other steady payer is taken for an employer where there is no other: first an old one, then a new one.
    steady = lines.credit & pairs.steady
    for payers in (steady & settled & (modest | (pairs.usual <= FIRM_STANDING * income)), (employer | steady) & modest):
        payers &= sum_by(month, pay) == 0
        pay |= payers & (pairs.usual == pd.Series(pairs.usual * payers).groupby(month).transform("max").to_numpy())
    pay |= steady & employer & (sum_by(month, pay) == 0)
    pay = sum_by(lines.pair, pay) > 0.5 * sum_by(lines.pair, lines.credit)
    rent = lines.credit & pairs.fixed & (pairs.usual <= PRIVATE_STANDING * income)
    is_landlord = sum_by(lines.customer, rent & settled & pairs.first & ~pay) > 1
    refund = lines.credit & pairs.well_known & (lines.value <= income) & (pairs.has_regulars | (pairs.months <= 2))
    return np.asarray(pay | (rent & (settled | is_landlord)) | refund)
