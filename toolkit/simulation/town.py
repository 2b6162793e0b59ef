"""A bank's honest customers, their ordinary lives, and those whom they deal with."""

from random import Random
from typing import Literal, NamedTuple

import pandas as pd

from moneytrail.simulation.places import FAR, NEAR, Place
from moneytrail.simulation.stage import Holder, Kind, Party, Role, Stage, Where


class Job(NamedTuple):
    weight: float
    income: float  # in typical wages
    ages: tuple[int, int]
    cash: float = 0  # the share of the income that is paid in as cash


class Trade(NamedTuple):
    weight: float
    sales: float  # in typical wages a month
    cash: float = 0  # the share of sales
    abroad: float = 0.08  # the share of suppliers
    staff: float = 0.25  # the share of sales that is paid as wages


JOBS = {
    "office worker": Job(18, 1, (21, 64)),
    "carer": Job(9, 0.85, (20, 63)),
    "civil servant": Job(8, 1.25, (25, 65)),
    "developer": Job(6, 1.7, (24, 58)),
    "doctor": Job(2, 2.8, (30, 67)),
    "labourer": Job(11, 0.85, (18, 62)),
    "waiter": Job(4, 0.75, (18, 45), 0.2),
    "taxi driver": Job(2, 0.95, (25, 66), 0.4),
    "freelancer": Job(5, 1.4, (25, 64)),
    "student": Job(10, 0.38, (18, 26)),
    "retired": Job(20, 0.7, (66, 91)),
    "jobseeker": Job(4, 0.42, (19, 60)),
}
TRADES = {
    "café": Trade(12, 7, 0.35),
    "barber": Trade(8, 4, 0.5),
    "car wash": Trade(5, 5, 0.55),
    "grocer": Trade(9, 13, 0.28, 0.15, 0.12),
    "builder": Trade(15, 20, 0.02),
    "cleaning": Trade(7, 10, staff=0.55),
    "consultancy": Trade(14, 8, staff=0.15),
    "importer": Trade(7, 35, abroad=0.7, staff=0.08),
    "manufacturer": Trade(7, 40, abroad=0.25),
    "transport": Trade(8, 18, abroad=0.2),
    "web shop": Trade(5, 9, abroad=0.45, staff=0.08),
}
_ROLES = {
    "young": ["student", "student", "jobseeker", "waiter"],
    "old": ["retired"],
    "working": ["office worker", "carer", "civil servant", "labourer", "developer"],
}


class Town(Stage):
    """The seed also decides what kind of bank it is: how good its file is, and how much customers have in common."""

    def __init__(self, seed: int, place: Place, start: pd.Timestamp, months: int, customers: int) -> None:
        firsts = pd.date_range(start, periods=months + 1, freq="MS")
        super().__init__(dice := Random(seed), (firsts[-1] - start).days, place.wage, place.threshold, place.note)
        self.place, self.months = place, [(first - start).days for first in firsts[:-1]]
        self.accounts: list[Party] = []
        self.lookalikes: list[tuple[str, Party]] = []
        self.undeclared, self.stale = dice.uniform(0.05, 0.3), dice.uniform(0.1, 0.3)
        self.common = dice.uniform(0.3, 0.9)  # the share of counterparties that other customers may have too
        self.cash_spread = dice.uniform(0.1, 0.3)

        def some(count: int, kind: Kind = "firm") -> list[Party]:
            return [self.outsider(kind) for _ in range(count)]

        self.employers, self.landlords = some(customers // 25 + 2), some(customers // 30 + 2)
        self.traders, self.friends = some(customers // 5 + 10), some(customers // 2 + 10, "person")
        self.utilities, self.lenders = some(6), some(3)
        self.tax, self.state, self.acquirer = some(3)
        self.tax.name, self.state.name = (f"{place.say(word)} {place.country}" for word in ("Tax", "Pension"))
        self.exchanges = [self.outsider("firm", "far"), self.outsider("firm")]
        self.shops = [Party(place.firm_name(dice), "", id=f"POS{dice.randrange(10**8):08}") for _ in range(60)]
        self.people: list[Party] = []
        self.firms: list[Party] = []
        self.vacancies: list[Party] = []
        for _ in range(customers // 10):
            self.firms.append(self.business(self._drawn(TRADES), hires=True))
        for _ in range(customers - len(self.firms)):
            person = self.resident(self._drawn(JOBS))
            if self.people and dice.random() < 0.2:
                self._move_in(person, dice.choice(self.people))
            self.people.append(person)

    def person(self, role: Role = "working") -> Party:
        return self.resident(self.dice.choice(_ROLES[role]))

    def firm(self, takes_cash: bool = False) -> Party:
        return self.business(self._drawn({name: one for name, one in TRADES.items() if (one.cash > 0.1) == takes_cash}))

    def newcomer(self, kind: Kind, opened: float, declared: float) -> Party:
        trades = ("consultancy", "importer", "transport", "builder") if kind == "firm" else ("labourer", "student")
        party = self.customer(kind, self.dice.choice(trades), declared, opened)
        party.income = 0
        return party

    def outsider(self, kind: Kind = "person", where: Where = "home") -> Party:
        name = self.place.person_name(self.dice) if kind == "person" else self.place.firm_name(self.dice)
        return Party(name, self.dice.choice({"home": (self.place.country,), "near": NEAR, "far": FAR}[where]))

    def biller(self) -> Party:
        return self.dice.choice([self.tax, *self.utilities, *self.landlords[:3]])

    def acquaintance(self) -> Party:
        return self.dice.choice(self.dice.choice((self.traders, self.employers, self.exchanges)))

    def share(self, what: Literal["address", "phone"], parties: list[Party]) -> None:
        for party in parties[1:]:
            setattr(party.holder, what, getattr(parties[0].holder, what))

    def customer(self, kind: Kind, trade: str, income: float, opened: float | None = None) -> Party:
        """An account with no payments yet."""
        dice, place = self.dice, self.place
        declared = income * (dice.uniform(0.25, 0.7) if dice.random() < self.stale else self.about(1.15))
        age = dice.uniform(*JOBS.get(trade, JOBS["doctor"]).ages) if kind == "person" else None
        if opened is None:
            opened = -dice.uniform(30, min(7000, ((age or 99) - 17) * 365))
        holder = Holder(
            kind,
            trade,
            place.address(dice),
            place.phone(dice),
            opened,
            None if dice.random() < self.undeclared else self.rounded(declared, 10),
            age,
            dice.choices(("low", "medium", "high"), (85, 13, 2))[0],
        )
        name = place.person_name(dice) if kind == "person" else place.firm_name(dice, trade)
        self.accounts.append(Party(name, place.country, income, holder))
        return self.accounts[-1]

    def savings(self, party: Party) -> Party:
        self.accounts.append(Party(party.name, party.country, 0, party.holder, "savings"))
        return self.accounts[-1]

    def resident(self, job: str, opened: float | None = None) -> Party:
        if opened is None and self.dice.random() < 0.04:
            opened = self.dice.uniform(0, self.days - 30)
        person = self.customer("person", job, self.about(self.wage * JOBS[job].income, 0.25), opened)
        months = [month for month in self.months if month >= (opened or 0)]
        with self.playing(None):
            self._earn(person, job, months)
            self.spend(person, months)
        return person

    def business(self, trade: str, opened: float | None = None, hires: bool = False) -> Party:
        firm = self.customer("firm", trade, self.about(self.wage * TRADES[trade].sales, 0.5), opened)
        with self.playing(None):
            self.do_business(firm, TRADES[trade], [month for month in self.months if month >= (opened or 0)], hires)
        return firm

    def day_in(self, month: float) -> float:
        return month + self.dice.uniform(0, 30)

    def known(self, pool: list[Party], kind: Kind = "firm") -> Party:
        return self.dice.choice(pool) if self.dice.random() < self.common else self.outsider(kind)

    def _drawn(self, table: dict[str, Job] | dict[str, Trade]) -> str:
        return self.dice.choices(list(table), [one.weight for one in table.values()])[0]

    def _move_in(self, person: Party, other: Party) -> None:
        self.share("address", [other, person])
        person.name = self.place.person_name(self.dice, other.name.split()[-1])
        if self.dice.random() < 0.2:
            self.share("phone", [other, person])
        if self.dice.random() < 0.4 and person.holder and other.holder:
            amount = self.rounded(person.income * self.dice.uniform(0.1, 0.4), 5)
            for month in self.months:
                if month >= max(person.holder.opened, other.holder.opened):
                    self.pay(month + 2.4, person, other, amount, "Family")

    def _earn(self, person: Party, job: str, months: list[int]) -> None:
        dice, income, cash = self.dice, person.income, JOBS[job].cash * self.about(1, 0.4)
        if job == "freelancer":
            clients = [self.known(self.traders) for _ in range(dice.randint(2, 7))]
            for month in months:
                for _ in range(dice.randint(0, 4)):
                    self.pay(self.day_in(month), dice.choice(clients), person, self.about(income / 2, 0.6), "Invoice")
            return
        payer, purpose = self.known(self.employers), "Wages"
        if job in ("retired", "jobseeker"):
            payer, purpose = self.state, "Pension" if job == "retired" else "Benefit"
        elif job == "student":
            payer, purpose = self.outsider("person", "near" if dice.random() < 0.1 else "home"), "Family"
        elif self.vacancies and dice.random() < 0.3:
            payer = self.vacancies.pop(dice.randrange(len(self.vacancies)))
        paydays = (10.3, 24.3) if job in ("labourer", "waiter") else (dice.choice((0.3, 14.3, 26.3)),)
        spread, moves = dice.choice((0, 0.02, 0.12)), dice.choice(self.months) if dice.random() < 0.08 else None
        for month in months:
            if month == moves and purpose == "Wages":
                payer, income = self.known(self.employers), income * dice.uniform(1, 1.4)
            for payday in paydays:
                self.pay(month + payday, payer, person, self.about(income * (1 - cash) / len(paydays), spread), purpose)
                if cash:
                    self.pay(self.day_in(month), self.cash, person, self.about(income * cash / len(paydays), 0.4))
            if purpose == "Wages" and dice.random() < 0.03:
                self.pay(self.day_in(month), payer, person, income * dice.uniform(0.5, 3), purpose)

    def spend(self, person: Party, months: list[int]) -> None:
        dice, income = self.dice, person.income
        bills = [(dice.choice(self.utilities), self.wages(0.02, 0.07), "Bill")]
        if dice.random() < 0.7:
            home = (self.known(self.landlords, "person"), "Rent") if dice.random() < 0.6 else None
            payee, purpose = home or (dice.choice(self.lenders), "Mortgage")
            bills.append((payee, self.rounded(income * dice.uniform(0.22, 0.45), 1), purpose))
        if dice.random() < 0.18:
            bills.append((self.savings(person), self.rounded(income * 0.12, 5), "Savings"))
        shops, due = dice.sample(self.shops, 4), dice.uniform(0, 5)
        friends = [self.known(self.friends, "person"), *dice.sample(self.people, min(len(self.people), 2))]
        likes_cash, invests = dice.betavariate(1, 3), dice.random() < 0.06
        exchange = dice.choice(self.exchanges)
        for month in months:
            for payee, amount, purpose in bills:
                self.pay(month + due, person, payee, amount, purpose)
            for _ in range(dice.randint(1, 3)):
                self.pay(self.day_in(month), person, dice.choice(shops), self.about(income * 0.12, 0.7))
            if dice.random() < 2 * likes_cash:
                self.pay(self.day_in(month), person, self.cash, self.about(income * likes_cash * 0.6, 0.5))
            if invests and dice.random() < 0.5:
                self.pay(self.day_in(month), person, exchange, self.rounded(self.about(income * 0.2, 0.9), 5))
            elif invests and dice.random() < 0.2:
                self.pay(self.day_in(month), exchange, person, self.about(income * 0.7, 1))
            chance, day = dice.random(), self.day_in(month)
            if chance < 0.25:
                self.pay(day, person, dice.choice(friends), self.about(self.wage * 0.03, 0.9), "Thanks")
            elif chance < 0.31:
                self.pay(day, self.outsider(), person, self.about(self.wage * 0.08, 1.1), "Order")
            elif chance < 0.34:
                self.pay(day, self.cash, person, self.about(self.wage * 0.2, 0.9))
            elif chance < 0.37:
                self.pay(day, self.tax, person, self.about(self.wage * 0.3, 0.7), "Tax")
            elif chance < 0.42:
                self.pay(day, person, self.known(self.traders), self.about(income * 0.45, 0.9), "Invoice")
            elif chance < 0.43:
                self.pay(day, person, self.outsider("firm", "near"), self.about(income * 0.4, 0.7), "Trip")

    def do_business(self, firm: Party, trade: Trade, months: list[int], hires: bool = False) -> None:
        dice, sales = self.dice, firm.income

        def partner(abroad: float) -> Party:
            if dice.random() < abroad:
                return self.outsider("firm", "far" if dice.random() < 0.2 else "near")
            return dice.choice(self.firms) if self.firms and dice.random() < 0.12 else self.known(self.traders)

        clients = [partner(trade.abroad / 3) for _ in range(dice.randint(2, 12))]
        suppliers = [partner(trade.abroad) for _ in range(dice.randint(3, 7))]
        cash, growth = min(trade.cash * self.about(1, self.cash_spread), 0.9), dice.gauss(0.005, 0.025)
        staff = [self.outsider() for _ in range(min(round(sales * trade.staff / self.wage), 8))]
        if hires and len(staff) > 1:
            self.vacancies += [firm] * (len(staff) // 2)
            staff = staff[len(staff) // 2 :]
        costs = [(one, self.wages(0.6, 1.3), "Wages", 26.4) for one in staff]
        costs.append((self.known(self.landlords), self.rounded(sales * 0.05, 5), "Rent", 1.4))
        costs.append((dice.choice(self.utilities), sales * 0.01, "Bill", 5.4))
        costs.append((self.outsider(), self.rounded(sales * 0.08, 10), "Dividend", 22.4))
        tax_every, rounds = dice.choice((1, 1, 3)), dice.choice((0, 0.1, 0.5))
        for number, month in enumerate(months):
            level = self.about(sales, 0.15) * (1 + growth) ** number
            if trade.cash > 0.1:
                for week in (2.5, 9.5, 16.5, 23.5):
                    self.pay(month + week, self.cash, firm, self.about(level * cash / 4))
                    self.pay(month + week + 1, self.acquirer, firm, self.about(level * (1 - cash) / 4), "Card takings")
            else:
                for part in self.split(level, dice.randint(1, 6)):
                    client = dice.choice(clients) if dice.random() < 0.85 else partner(trade.abroad / 3)
                    amount = self.about(part, 0.4)
                    amount = self.rounded(amount, 50) if dice.random() < rounds else amount
                    self.pay(self.day_in(month), self.cash if dice.random() < cash else client, firm, amount, "Invoice")
            for part in self.split(level * (0.74 - trade.staff), dice.randint(2, 5)):
                supplier = dice.choice(suppliers) if dice.random() < 0.9 else partner(trade.abroad)
                self.pay(self.day_in(month), firm, supplier, self.about(part, 0.3), "Invoice")
            for payee, amount, purpose, due in costs:
                self.pay(month + due, firm, payee, amount, purpose)
            if number % tax_every == tax_every - 1:
                self.pay(month + 18.4, firm, self.tax, self.about(level * 0.1 * tax_every), "Tax")
            if dice.random() < 0.15:
                self.pay(self.day_in(month), firm, self.cash, self.about(sales * 0.02, 0.6))
