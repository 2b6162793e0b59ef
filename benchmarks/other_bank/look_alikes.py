"""Honest customers whose bookings resemble laundering."""

from .bank import CASH, EMIGRATION, EUROPE, FAR, MONTHS, Account, Bank, rounded, workday
from .life import do_business, live, new_firm, new_person


def windfalls(bank: Bank) -> None:
    for day in bank.days(14, 0, 340):
        seller, price = bank.choice(bank.persons), rounded(bank.about(180_000, 0.4), 500)
        bank.pay(bank.someone(), seller, price, day, bank.choice(["Escritura", ""]))
        bank.pay(seller, bank.lender, price * bank.uniform(0.1, 0.4), day + 1, "Amortização")
        bank.pay(seller, bank.someone(), rounded(price * 0.55, 500), day + bank.randint(2, 40))
    for day in bank.days(10):
        heir, estate, heirs = bank.choice(bank.persons), bank.about(60_000, 0.7), bank.randint(2, 5)
        bank.pay(bank.outsider(country=bank.choice(["PT", "PT", "FR"])), heir, estate, day, "Partilhas")
        for _ in range(heirs - 1):
            bank.pay(heir, bank.someone(), estate / heirs, day + bank.randint(1, 9))
    for day in bank.days(9, 120, 280):  # Weddings and collections.
        host, guests = bank.choice(bank.persons), bank.randint(20, 60)
        for when in bank.days(guests, day - 20, day + 5):
            bank.pay(bank.someone(), host, rounded(bank.about(160, 0.5), 25), when, bank.choice(["Prenda", ""]))
        bank.pay(CASH, host, bank.about(guests * 90), day + 3)
        bank.pay(host, bank.some_firm(), bank.about(guests * 220, 0.1), day + 6)
    for day in bank.days(25):  # A loan for a car, spent at once.
        buyer, price = bank.choice(bank.persons), rounded(bank.about(15_000, 0.4), 100)
        bank.pay(bank.lender, buyer, price, day)
        bank.pay(buyer, bank.choice([bank.some_firm(), bank.abroad(EUROPE)]), price, day + bank.randint(1, 3))
    for day in bank.days(15):  # A loan between friends, repaid.
        (lender, friend), amount = bank.sample(bank.persons, 2), rounded(bank.about(5000, 0.7), 500)
        bank.pay(lender, friend, amount, day)
        bank.pay(friend, lender, amount, day + bank.randint(7, 120))
    for day in bank.days(8, 0, 240):  # Building work, partly paid in cash.
        owner = bank.choice(bank.persons)
        bank.pay(bank.abroad(EMIGRATION, "person"), owner, rounded(bank.about(30_000), 1000), day)
        for when in bank.days(7, day + 1, day + 100):
            bank.pay(owner, bank.choice([CASH, bank.some_firm()]), bank.about(2800), when)


def habits(bank: Bank) -> None:
    for person in bank.sample(bank.persons, 45):
        platform, stake = bank.choice(bank.exchanges + bank.bookmakers), bank.about(250, 1)
        for day in bank.days(bank.randint(4, 25)):
            bank.pay(person, platform, rounded(bank.about(stake, 0.6)), day)
        for day in bank.days(2, 100):
            bank.pay(platform, person, bank.about(stake * 4, 0.8), day)
    for _ in range(2):  # A savings circle: all pay in, and one takes the pot.
        members = bank.sample(bank.persons, 12)
        for first, taker in zip(MONTHS, members, strict=True):
            for member in members:
                bank.pay(member, members[0], 150, first + bank.randrange(4))
            bank.pay(members[0], taker, 1800, first + 5)
    hall = bank.choice(bank.firms).address
    for day in bank.days(24, 240, 275):
        student = new_person(bank, "student", day)
        student.address = hall
        live(bank, student)
    # Namesakes of listed persons.
    bank.watchlist += [(person.name, "pep") for person in bank.sample(bank.persons, 4) + bank.sample(bank.public, 6)]


def unusual_firms(bank: Bank) -> None:
    for trade, usual, count in (("notary", 120_000, 40), ("law firm", 25_000, 25), ("travel agency", 2500, 120)):
        firm = bank.open("firm", trade, usual * count / 12)
        for day in bank.days(count):
            amount, fee = rounded(bank.about(usual, 0.6), 50), bank.uniform(0.005, 0.05)
            payer = bank.abroad(EMIGRATION + FAR, "person") if bank.random() < 0.15 else bank.someone()
            payee = bank.abroad(EUROPE + FAR) if trade == "travel agency" else bank.someone()
            bank.pay(payer, firm, amount, workday(day))
            bank.pay(firm, payee, amount * (1 - fee), workday(workday(day) + bank.randint(1, 6)))
    for trade, fee, dates in (("sports club", 60, [5]), ("charity", 25, [320]), ("condominium", 135, MONTHS[::3])):
        members = [bank.someone() for _ in range(200 // len(dates))]
        firm = bank.open("firm", trade, fee * 200 / 12)
        for first in dates:
            for member in members:
                bank.pay(member, firm, fee, first + bank.randrange(30), bank.choice(["Quota", ""]))
        for day in bank.days(14, 30):
            bank.pay(firm, bank.abroad(FAR) if trade == "charity" else bank.some_firm(), bank.about(fee * 12), day)
    for trade in ("online shop", "consulting", "import and export"):  # New and growing fast.
        firm = new_firm(bank, trade, bank.randrange(20, 120))
        do_business(bank, firm, bank.someone(), season=tuple(0.2 * 1.35**month for month in range(12)))
    for _ in range(4):  # Sister firms that lend each other their spare cash.
        group = bank.sample(bank.firms, 3)
        for firm in group:
            firm.address = group[0].address
        for day in bank.days(14):
            payer, payee = bank.sample(group, 2)
            bank.pay(payer, payee, rounded(bank.about(payer.monthly / 3), 500), workday(day))
    for farm in (firm for firm in bank.firms if firm.occupation == "farm"):
        for picker in bank.sample(bank.public, bank.randint(4, 18)):
            for day in (272, 302):
                bank.pay(farm, picker, bank.about(750, 0.15), day, "Vencimento")
    for firm in bank.sample(bank.firms, 15):  # A machine bought on credit.
        day, price = bank.randrange(350), rounded(bank.about(firm.monthly * 2), 1000)
        bank.pay(bank.lender, firm, price, workday(day))
        bank.pay(firm, bank.abroad(EUROPE + FAR), price * bank.uniform(0.9, 1.1), workday(day + 4))
    for _ in range(4):  # Market traders who bank their takings on a personal account.
        trader, supplier = bank.open("person", "market trader", 6000), bank.some_firm()
        elsewhere = Account(bank.iban("PT"), trader.name)
        for day in range(5, 365, 7):
            takings = bank.about(1500)
            bank.pay(CASH, trader, takings, day)
            bank.pay(trader, bank.choice([supplier, supplier, elsewhere]), takings * bank.uniform(0.7, 1.1), day + 2)


def add_look_alikes(bank: Bank) -> None:
    windfalls(bank)
    habits(bank)
    unusual_firms(bank)
