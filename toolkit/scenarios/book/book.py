"""All customers' statements, the ledger's own scale of money, and the norms of each trade."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa

from moneytrail.customers.countries import places_among
from moneytrail.customers.gaps import Gaps, is_cash
from moneytrail.customers.links import Links
from moneytrail.ledger.arrays import Ledger
from moneytrail.model.thresholds import Threshold, reporting_threshold
from moneytrail.runtime.arrays import Floats, Ints, Mask
from moneytrail.runtime.memo import text_array
from moneytrail.scenarios.book.columns import monthly_sums, paired, previous, ratio
from moneytrail.scenarios.book.customers import Customers, customers_of
from moneytrail.scenarios.book.habits import Habits, habits_of
from moneytrail.scenarios.book.lines import Lines, countries_of, lines_of, months_of
from moneytrail.settings import Settings

FEWEST_PEERS, FEWEST_EARNERS = 5, 30
EARNERS = 0.4  # the least share of customers with a regular income that makes a ledger a retail bank's
INCOME_MONTHS = 3  # the ledger's first, so that the scale stays put as months arrive
INCOMES_A_THRESHOLD = 4  # where the ledger cannot say; true within a factor of two in most of Europe and America
FIRM_INCOMES = 8  # a customer of no given kind who usually receives so many typical incomes is taken for a firm
YEAR = 12


@dataclass(frozen=True)
class Book:
    ledger: Ledger
    links: Links
    settings: Settings
    who: Customers
    of_account: Ints  # by account: its customer, or -1
    is_firm: Mask  # by account, outsiders too, as far as the file or the name says
    lines: Lines
    countries: list[str]
    months: int
    has_cash: bool
    gaps: Gaps
    threshold: Threshold
    income: float  # what a typical private customer receives in a month: the unit of every scenario's amounts

    @classmethod
    def of(cls, ledger: Ledger, settings: Settings, profiles: pd.DataFrame, links: Links, everyone: bool) -> "Book":
        """Without `everyone`, a customer of whom nothing is known gets lines only if a scenario could use them."""
        gaps = Gaps.of(ledger, profiles.in_file.to_numpy(bool))
        ledger = replace(ledger, accounts=gaps.filled(ledger.accounts))
        who, of_account = customers_of(ledger, profiles, links)
        holder = np.where(ledger.party < 0, -1, links.holder).astype(np.int32)
        country, countries = countries_of(ledger, of_account)
        residence = pd.Index(profiles.residence.iloc[who.account])
        who = replace(who, residence=pd.Index(countries, dtype="str").get_indexer(residence))
        threshold, months = reporting_threshold(settings, ledger.base_currency), len(months_of(ledger))

        wanted, has_cash = np.append(who.known | everyone, False), False
        is_listed = _among(countries, settings.high_risk_countries)[country]
        for near, far in (ledger.ends, ledger.ends[::-1]) if (is_listed | (ledger.party < 0)).any() else ():
            rows = np.flatnonzero((ledger.party < 0)[far])
            rows = rows[is_cash(ledger.accounts, far[rows], ledger.amount[rows])]
            has_cash |= len(rows) > 0
            wanted[of_account[near[rows[ledger.value[rows] >= threshold.value / 3]]]] = True
            wanted[of_account[near[is_listed[far]]]] = True
        lines = lines_of(ledger, of_account, holder, country.astype(np.int16), wanted[:-1])
        is_firm = profiles.kind.eq("firm").to_numpy(bool)
        facts = countries, months, has_cash, gaps, threshold
        book = cls(ledger, links, settings, who, of_account, is_firm, lines, *facts, income=0)._scaled()
        if who.described.any() or not who.known.any() or book._shows_lives():
            return book
        return replace(book, who=replace(book.who, known=who.described))

    def _shows_lives(self) -> bool:
        """Without a file, what is ordinary can be learnt only where many customers live on a regular income."""
        credits = self.total(self.lines.credit)
        regular = self.total(self.lines.credit & self.habits.ordinary & self.habits.steady) > credits / 2
        return bool(regular.sum() >= EARNERS * (credits > 0).sum())

    def _scaled(self) -> "Book":
        who, early = self.who, self.monthly(self.lines.credit)[:, :INCOME_MONTHS]
        usual = np.median(early, axis=1) if self.months else np.zeros(len(who))
        earners = usual[who.known & ~who.firm & (usual > 0)]
        long_enough = len(self.lines) and self.lines.day.max() >= 27
        income = self.threshold.value / INCOMES_A_THRESHOLD
        if len(earners) >= FEWEST_EARNERS and long_enough:
            income = float(f"{np.median(earners):.2g}")
        firm = np.where(who.kind_given, who.firm, usual >= FIRM_INCOMES * income)
        return replace(self, income=income, who=replace(who, firm=firm))

    @cached_property
    def has_known(self) -> bool:
        return bool(self.who.known.any())

    @cached_property
    def intermediaries(self) -> Ints:
        """The accounts that the settings name as holding many people's money."""
        return np.flatnonzero(self.ledger.accounts.id.isin(self.settings.intermediaries))

    @property
    def persons(self) -> Mask:
        return self.who.known & ~self.who.firm

    @property
    def firms(self) -> Mask:
        return self.who.known & self.who.firm

    @cached_property
    def habits(self) -> Habits:
        return habits_of(self.lines, self.who, self.links.holder, self.is_firm, self.income, self.months)

    @cached_property
    def edges(self) -> Ints:
        """Customer c's lines are those from edges[c] to edges[c + 1]."""
        return np.searchsorted(self.lines.customer, np.arange(len(self.who) + 1))

    def statement(self, customer: int) -> slice:
        """The places of all their lines."""
        return slice(int(self.edges[customer]), int(self.edges[customer + 1]))

    def name(self, account: int) -> str:
        """Its holder's, or else its id."""
        return str(self._names[account])

    @cached_property
    def _names(self) -> pa.Array:
        accounts = self.ledger.accounts
        return text_array(accounts.name.mask(accounts.name.eq("")).fillna(accounts.id))

    def total(self, chosen: Mask) -> Floats:
        """By customer, the value of the chosen lines."""
        return np.asarray(self.monthly(chosen).sum(axis=1))

    def monthly(self, chosen: Mask) -> Floats:
        """By customer and month."""
        lines = self.lines
        return monthly_sums(lines.customer, lines.month, lines.value, chosen, (len(self.who), self.months))

    @cached_property
    def trade(self) -> Ints:
        """By customer: one number for those of a kind and trade. 0 and 1 are persons and firms with none given."""
        code, spellings = pd.factorize(self.who.trade)
        folded = pd.Series(spellings, dtype="str").str.casefold().str.strip()
        return np.asarray((pd.factorize(folded.mask(folded.eq("")))[0][code] + 1) * 2 + self.who.firm)

    @cached_property
    def peers(self) -> Ints:
        """As `trade`, but a trade with too few members to have a norm counts as none."""
        return np.where(np.bincount(self.trade)[self.trade] >= FEWEST_PEERS, self.trade, self.who.firm)

    @cached_property
    def usual_credits(self) -> Floats:
        """By peer group and month: the median of their monthly credits over the year until then."""
        credits = self.monthly(self.lines.credit)
        return self._norm(credits, (np.cumsum(credits, axis=1) > 0).astype(float), 0.5)

    @cached_property
    def high_cash_in(self) -> Floats:
        return self.high_share(self.lines.deposit)

    def high_share(self, chosen: Mask) -> Floats:
        """Likewise, the upper quartile of the chosen lines' value for each unit of credits."""
        return self._norm(self.monthly(chosen), self.monthly(self.lines.credit), 0.75)

    def _norm(self, part: Floats, whole: Floats, quantile: float) -> Floats:
        part, whole = trailing(part, YEAR), trailing(whole, YEAR)
        shares = pd.DataFrame(np.where(whole > 0, ratio(part, whole), np.nan))
        # Rounding down keeps the outlier of a small group out of its own norm.
        by_peers = shares.groupby(self.peers).quantile(quantile, "lower")
        by_kind = shares.groupby(self.who.firm.astype(int)).quantile(quantile, "lower")
        norms = by_peers.reindex(range(self.peers.max(initial=1) + 1))
        norms.iloc[:2] = by_kind.reindex([0, 1])
        return np.asarray(norms.fillna(0), float)

    @cached_property
    def rarity(self) -> Floats:
        """By a line's country, from 0 to 1: how few customers move much money to or from it. At home it is 0."""
        lines = self.lines.take(self.lines.abroad & (self.lines.value >= self.income / 2))
        first = previous(paired(lines.customer, lines.country)) < 0
        users = np.maximum(np.bincount(lines.country[first], minlength=len(self.countries)), 1)
        against_commonest = np.interp(np.log(users / users.max(initial=1)), np.log([0.15, 0.6]), [1, 0])
        return np.append(np.maximum(against_commonest, np.interp(users, [4, 12], [1, 0])), 0)

    def with_countries(self, wanted: Sequence[str]) -> Mask:
        """By line: whether the far side is abroad, in one of these countries, however each is spelt."""
        return _among(self.countries, wanted)[self.lines.country]


def _among(countries: list[str], wanted: Sequence[str]) -> Mask:
    """By a country's place in the list, with a last place for none."""
    return np.append(places_among(countries, wanted) >= 0, False)


def trailing(monthly: Floats, span: int) -> Floats:
    """For each month, the sum of it and the months before, `span` in all."""
    sums = monthly.astype(float)
    for back in range(1, min(span, monthly.shape[-1])):  # a running sum would let one absurd amount swallow the rest
        sums[..., back:] += monthly[..., :-back]
    return sums
