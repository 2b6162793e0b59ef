"""The ordinary year of persons and firms."""

from dataclasses import replace
from typing import NamedTuple

from .bank import CASH, EMIGRATION, EUROPE, FAR, MONTHS, Account, Bank, rounded, words, workday

JOBS = words("teacher nurse clerk driver factory_worker shop_assistant engineer cook cleaner builder civil_servant")
FLAT = (1.0,) * 12
SUMMER = (0.5, 0.5, 0.7, 0.9, 1.0, 1.3, 1.8, 2.0, 1.3, 0.8, 0.5, 0.7)
HARVEST = (0.1, 0.1, 0.1, 0.1, 0.2, 0.3, 0.5, 1.4, 4.0, 3.6, 1.3, 0.3)


class Trade(NamedTuple):
    monthly: int
    invoices: float  # A month; they bring what cash and cards do not.
    cash: float = 0
    cards: float = 0
    retail: bool = False
    foreign: float = 0
    season: tuple[float, ...] = FLAT


TRADES = {
    "cafe": Trade(9000, 0, 0.7, 0.3),
    "restaurant": Trade(20000, 0, 0.35, 0.65, season=SUMMER),
    "hairdresser": Trade(4500, 0, 0.55, 0.45),
    "grocery": Trade(22000, 0, 0.4, 0.6),
    "pharmacy": Trade(50000, 1, 0.1, 0.5),
    "garage": Trade(14000, 7, 0.15, 0.3, retail=True),
    "clinic": Trade(18000, 8, 0.05, 0.4, retail=True),
    "guest house": Trade(9000, 5, 0.1, 0.4, True, 0.4, SUMMER),
    "online shop": Trade(7000, 18, 0, 0.6, True, 0.15),
    "car dealer": Trade(70000, 4, 0.02, retail=True, foreign=0.3),
    "construction": Trade(45000, 3),
    "consulting": Trade(11000, 2, foreign=0.2),
    "accountancy": Trade(8000, 14),
    "haulage": Trade(38000, 7, foreign=0.3),
    "wholesale": Trade(85000, 12, 0.04, foreign=0.25),
    "import and export": Trade(90000, 4, foreign=0.7),
    "footwear factory": Trade(80000, 5, foreign=0.5),
    "farm": Trade(9000, 2, 0.1, season=HARVEST),
    "property": Trade(9000, 5, retail=True),
}


def live(bank: Bank, person: Account, employer: Account | None = None) -> None:
    """Book a person's income, and spending in proportion to it."""
    income, job = person.monthly, person.occupation
    source, label = employer or bank.choice(bank.businesses), "Vencimento"
    if job in ("retired", "unemployed"):
        source, label = bank.welfare, "Pensão" if job == "retired" else "Subsídio desemprego"
    elif job in ("student", "emigrant"):
        source = bank.someone() if job == "student" else bank.outsider(country=person.country)
        source.name = person.name if job == "emigrant" else source.name
        label, income = "", rounded(income, 50)
    # Many keep their daily spending at another bank, and sweep the money there.
    main_bank = bank.random() < 0.4
    elsewhere = Account(bank.iban("PT"), person.name)
    landlord = bank.choice([bank.lender, bank.someone(), None, None])
    bills = bank.sample(bank.utilities, bank.randint(1, 2) if main_bank else 0)
    payday = 7 if source is bank.welfare else 23 + int(source.iban[-1], 36) % 5
    savings = None
    if bank.random() < 0.14:
        savings = replace(person, iban=bank.iban("PT", 9077), account_type="savings", monthly=income / 8)
        bank.accounts.append(savings)
        for day in bank.days(0.8):
            bank.pay(savings, person, rounded(bank.about(income, 0.6), 100), day, "Resgate poupança")
    home = bank.abroad([*EMIGRATION, "BR", "UA", "RO", "TR"], "person") if bank.random() < 0.05 else None
    for month, first in enumerate(MONTHS):
        paid = workday(first + payday)
        if job == "self-employed":
            for day in bank.days(2, first, first + 28):
                payer = bank.choice([CASH, bank.someone(), source])
                bank.pay(payer, person, bank.about(income / 2, 0.6), day)
        elif label or bank.random() < 0.8:
            # Wages and pensions are paid fourteen times a year.
            bank.pay(source, person, income * (2 if label and month in (5, 10) else 1), paid, label)
        if main_bank and landlord:
            reference = "Prestação" if landlord is bank.lender else "Renda"
            bank.pay(person, landlord, rounded(income * 0.35), first + payday % 7, reference)
        for utility in bills:
            day = workday(first + 5 + int(utility.iban[-1]))
            bank.pay(person, utility, bank.about(income * 0.05, 0.2), day, "Débito direto")
        if not main_bank and job != "emigrant" and bank.random() < 0.75:
            bank.pay(person, elsewhere, rounded(income * bank.uniform(0.6, 1), 50), paid + bank.randint(1, 6))
        if savings and bank.random() < 0.7:
            bank.pay(person, savings, rounded(income / 8, 25), paid + 1, "Poupança")
        if home and bank.random() < 0.7:
            bank.pay(person, home, rounded(bank.about(income / 5)), paid + bank.randint(1, 4))
    shops = bank.sample(bank.shops, 7)
    for day in bank.days(bank.about(36 if main_bank else 4, 0.5)):
        bank.pay(person, bank.choice(shops), bank.about(income * 0.06, 0.9), day, "Compra cartão")
    for day in bank.days(bank.about(9 if main_bank else 2, 0.6)):
        bank.pay(person, CASH, min(400, bank.about(income * 0.15, 0.6)), day)
    circle = [bank.someone() for _ in range(3)]
    for day in bank.days(bank.about(3, 0.8)):
        payer, payee = bank.sample([person, bank.choice(circle)], 2)
        bank.pay(payer, payee, rounded(bank.about(150, 1.2), 5), day)
    for day in bank.days(0.4):
        bank.pay(CASH, person, bank.about(450, 1), day)
    for day in bank.days(0.4):
        bank.pay(person, bank.some_firm(), bank.about(income, 0.9), day)
    for day in bank.days(0.4, 105, 190):
        bank.pay(bank.tax, person, bank.about(income / 2, 0.6), workday(day), "Reembolso IRS")


def new_person(bank: Bank, job: str = "", opened: int | None = None) -> Account:
    others = ["retired", "student", "unemployed", "self-employed", "emigrant"]
    job = job or bank.choices([bank.choice(JOBS), *others], [50, 25, 7, 4, 8, 6])[0]
    usual = {"retired": 780, "student": 350, "unemployed": 560, "emigrant": 700, "engineer": 2300}.get(job, 1350)
    income = bank.about(usual, 0.35)
    person = bank.open("person", job, max(income, bank.uniform(790, 900)) if job in JOBS else income, opened)
    if job == "emigrant":
        person.country = bank.choice(EMIGRATION)
    return person


def new_firm(bank: Bank, trade: str, opened: int | None = None) -> Account:
    return bank.open("firm", trade, bank.about(TRADES[trade].monthly, 0.6), opened)


def do_business(bank: Bank, firm: Account, owner: Account, wages: float = 0, season: tuple[float, ...] = ()) -> None:
    trade = TRADES[firm.occupation]

    def partner(retail: bool) -> Account:
        if bank.random() < trade.foreign:
            return bank.abroad(EUROPE * 2 + FAR, "person" if retail else "firm")
        return bank.someone() if retail else bank.some_firm()

    clients = [partner(trade.retail) for _ in range(int(trade.invoices * (9 if trade.retail else 2)) + 1)]
    suppliers = [partner(False) for _ in range(bank.randint(3, 10))]
    utility = bank.choice(bank.utilities)
    for month, first in enumerate(MONTHS):
        level = (season or trade.season)[month]
        sales = bank.about(firm.monthly * level, 0.15)
        for source, share in ((CASH, trade.cash), (bank.acquirer, trade.cards)):
            count = 6 if share > 0.3 else 2 if share else 0
            for day in bank.days(count, first, first + 30):
                bank.pay(source, firm, bank.about(sales * share / count), workday(day), "Fecho TPA")
        for day in bank.days(trade.invoices * level, first, first + 30):
            amount = bank.about(sales * (1 - trade.cash - trade.cards) / (trade.invoices * level), 0.7)
            amount = rounded(amount, 50) if bank.random() < 0.25 else amount
            bank.pay(bank.choice(clients), firm, amount, day if trade.retail else workday(day))
        costs = max(sales * 0.15, sales * 0.82 - wages * 1.5)
        for day in bank.days(5, first, first + 30):
            bank.pay(firm, bank.choice(suppliers), bank.about(costs / 5, 0.6), workday(day))
        bank.pay(firm, utility, bank.about(firm.monthly * 0.015), workday(first + 9), "Débito direto")
        if wages:
            bank.pay(firm, bank.welfare, wages * 0.35, workday(first + 18), "TSU")
        if month % 3 == 1:
            bank.pay(firm, bank.tax, bank.about(firm.monthly * 0.17), workday(first + 21), "IVA")
        if bank.random() < 0.5:
            bank.pay(firm, owner, rounded(bank.about(sales * 0.08), 100), first + bank.randrange(28))
        if bank.random() < 0.15:
            bank.pay(firm, CASH, bank.about(600, 0.8), first + bank.randrange(28))


def populate(bank: Bank) -> None:
    def opening() -> int | None:
        return bank.randrange(330) if bank.random() < 0.08 else None

    bank.persons = [new_person(bank, opened=opening()) for _ in range(2130)]
    bank.firms = [new_firm(bank, bank.choice(list(TRADES)), opening()) for _ in range(220)]
    for one, other in zip(bank.persons[:300], bank.persons[300:600], strict=True):
        if one.country == other.country:
            other.address = one.address
            other.phone = one.phone if bank.random() < 0.2 else other.phone
            for day in bank.days(3):
                bank.pay(one, other, rounded(bank.about(one.monthly / 4, 0.6)), day)
    workers = [person for person in bank.persons if person.occupation in JOBS]
    bank.shuffle(workers)
    employers = {}
    for firm in bank.firms:
        size = min(10, int(firm.monthly / 8000), len(workers)) if firm.opened < 0 else 0
        staff = [workers.pop() for _ in range(size)]
        employers.update(dict.fromkeys(staff, firm))
        owner = bank.choice(bank.persons) if bank.random() < 0.5 else bank.choice(bank.public)
        if owner.customer and bank.random() < 0.5:
            firm.address, firm.phone = owner.address, owner.phone
        do_business(bank, firm, owner, sum(person.monthly for person in staff))
    for person in bank.persons:
        if person in employers or bank.random() > 0.06:  # The rest lie dormant.
            live(bank, person, employers.get(person))
    for _ in range(300):
        bank.watchlist.append((bank.name("person", "abroad"), bank.choice(["sanctions", "sanctions", "pep"])))
    bank.watchlist += [(bank.name("firm", "abroad", "Holdings"), "sanctions") for _ in range(60)]
