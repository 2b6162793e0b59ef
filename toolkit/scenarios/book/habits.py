"""What is ordinary in a statement: wages, rent, bills and shopping, told by their rhythm and by who else has them."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from moneytrail.runtime.arrays import Floats, Ints, Mask
from moneytrail.scenarios.book.columns import Columns, paired, previous, ratio, sum_by
from moneytrail.scenarios.book.customers import Customers
from moneytrail.scenarios.book.lines import Lines

STEADY_MONTHS, STEADY_CHANGE, STEADY_A_MONTH = 3, 0.25, 5
SETTLED_DAYS = 45  # a dealing that began so soon after the history did has probably always been there
WELL_KNOWN, REGULARS = 12, 3  # customers who deal with a party at all, and steadily
# In typical monthly incomes, the largest steady payment that needs no more explanation.
PRIVATE_STANDING, FIRM_STANDING = 1.2, 3.0


@dataclass(frozen=True)
class Habits(Columns):
    """By line."""

    ordinary: Mask  # a person's income and living costs, or a firm's overheads and card takings
    steady: Mask  # its pair deals month after month, in much the same amounts
    first: Mask  # of its pair
    began: Floats  # the day of its pair's first line
    pair_months: Floats
    reach: Floats  # how many customers deal with the far side


def habits_of(lines: Lines, who: Customers, holder: Ints, income: float, months: int) -> Habits:
    pair, party, firm = lines.pair, lines.other + 1, who.firm[lines.customer]
    before = previous(pair)
    first = before < 0
    count = sum_by(pair, np.ones(len(lines)))
    pair_months = sum_by(pair, first | (lines.month != lines.month[before]))
    repeats = ~first & (abs(lines.value - lines.value[before]) <= STEADY_CHANGE * lines.value[before])
    steady = lines.transfer & (pair_months >= min(STEADY_MONTHS, months)) & (count <= STEADY_A_MONTH * pair_months)
    steady &= sum_by(pair, repeats) >= 0.6 * (count - 1)
    began = sum_by(pair, lines.day * first)
    ended = pd.Series(lines.month).groupby(pair).transform("max").to_numpy()
    steady &= pair_months >= 0.7 * (ended - sum_by(pair, lines.month * first) + 1)
    usual = sum_by(pair, lines.value) / count

    reach = sum_by(party, previous(paired(lines.customer, lines.other)) < 0) * lines.transfer
    side = party * 2 + lines.credit
    has_regulars = sum_by(side, first & steady) >= REGULARS
    well_known = lines.transfer & (sum_by(side, first) >= WELL_KNOWN)
    # The geometric mean is what its other customers pay, whatever one of them does.
    its_usual = np.exp(ratio(sum_by(side, np.log(lines.value)), sum_by(side, np.ones(len(lines)))))
    settled = began <= np.fmax(who.opened[lines.customer], 0) + SETTLED_DAYS
    home, own = ~lines.abroad, lines.other == holder[who.account][lines.customer]

    modest = usual <= np.fmax(
        PRIVATE_STANDING * income, 1.3 * np.nan_to_num(who.declared, nan=3 * income)[lines.customer]
    )
    pay = lines.credit & ((has_regulars & home & (pair_months > 1)) | (steady & settled & modest))
    # A new job: steady, and the only pay that month.
    pay |= lines.credit & steady & modest & (sum_by(paired(lines.customer, lines.month), pay) == 0)
    refund = well_known & home & (lines.value <= income)
    bill = home & well_known & (lines.value <= 5 * its_usual)
    standing = steady & (usual <= PRIVATE_STANDING * income) & (settled | has_regulars & well_known)
    overhead = home & ((well_known & has_regulars) | (steady & (usual <= FIRM_STANDING * income)))
    ordinary = np.where(
        firm,
        np.where(lines.credit, home & well_known & has_regulars & (pair_months > 2), overhead),
        np.where(lines.credit, pay | refund, bill | standing),
    )
    ordinary |= (~lines.transfer & ~lines.cash) | (own & home)
    return Habits(ordinary, steady, first, began, pair_months, reach)
