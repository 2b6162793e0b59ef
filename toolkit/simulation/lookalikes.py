"""Honest customers who look like launderers. Each function plays one, and gives the customers concerned."""

from collections.abc import Callable

from moneytrail.simulation.stage import Party
from moneytrail.simulation.town import TRADES, Town, Trade

Play = Callable[[Town], list[Party]]
LOOKALIKES: dict[str, Play] = {}


def _lookalike(function: Play) -> Play:
    return LOOKALIKES.setdefault(function.__name__.strip("_").replace("_", " "), function)


def _office(town: Town, trade: str, turnover: float, fees: float) -> Party:
    """A firm whose own small business goes on beside the money that it handles."""
    firm = town.customer("firm", trade, turnover)
    firm.income = fees
    town.do_business(firm, Trade(0, 0, abroad=0), town.months)
    return firm


@_lookalike
def _notary(town: Town) -> list[Party]:
    notary = town.customer("firm", "notary", town.wages(150, 300))
    for day in town.every(14, town.days):
        town.pay(day, town.known(town.lenders, "person"), notary, price := town.wages(60, 190), "House")
        town.pay(day + town.dice.uniform(1, 12), notary, town.outsider(), price * 0.97, "House")
        town.pay(day + 14, notary, town.tax, price * 0.02, "Tax")
    return [notary]


@_lookalike
def _house_move(town: Town) -> list[Party]:
    mover, day, price = town.person(), town.start(50), town.wages(70, 160)
    town.pay(day, town.outsider("firm"), mover, price, "House")
    town.pay(day + 2, mover, town.dice.choice(town.lenders), price * 0.4, "Mortgage")
    town.pay(day + town.dice.uniform(3, 40), mover, town.outsider("firm"), price * 0.55, "House")
    return [mover]


@_lookalike
def _first_home(town: Town) -> list[Party]:
    buyer, day, gifts = town.person(), town.start(40), town.split(town.wages(10, 25), 2)
    for gift in gifts:
        town.pay(day + town.dice.uniform(0, 20), town.outsider(), buyer, town.rounded(gift, 100), "Family")
    town.pay(
        day + 22, town.dice.choice(town.lenders), buyer, loan := town.rounded(town.wages(60, 110), 100), "Mortgage"
    )
    town.pay(day + 23, buyer, town.outsider("firm"), loan + sum(gifts), "House")
    return [buyer]


@_lookalike
def _holiday_home(town: Town) -> list[Party]:
    buyer, seller, day = town.resident("doctor"), town.outsider("firm", "near"), town.start(70)
    savings, price = town.savings(buyer), town.wages(30, 70)
    for wait, share in ((0, 0.1), (55, 0.9)):
        town.pay(day + wait, savings, buyer, price * share, "Savings")
        town.pay(day + wait + 1, buyer, seller, price * share, "House")
    return [buyer]


@_lookalike
def _car_sale(town: Town) -> list[Party]:
    seller, day, price = town.person(), town.start(20), town.threshold * town.dice.uniform(0.5, 1.3)
    town.pay(day, town.dice.choice((town.cash, town.outsider())), seller, price, "Car")
    town.pay(day + town.dice.uniform(1, 9), seller, town.outsider("firm"), price * town.dice.uniform(0.9, 1.6), "Car")
    return [seller]


@_lookalike
def _inheritance(town: Town) -> list[Party]:
    heir, day, estate = town.person(), town.start(30), town.wages(20, 90)
    town.pay(day, town.outsider("firm", town.dice.choice(("home", "home", "near"))), heir, estate, "Inheritance")
    for _ in range(town.dice.randint(0, 3)):
        town.pay(day + town.dice.uniform(2, 20), heir, town.outsider(), estate / 4, "Inheritance")
    return [heir]


@_lookalike
def _wedding(town: Town) -> list[Party]:
    host, day = town.person(), town.start(30)
    for _ in range(town.dice.randint(20, 50)):
        guest, gift = town.known(town.people, "person"), town.rounded(town.about(town.wage * 0.07, 0.6), 5)
        town.pay(day + town.dice.uniform(0, 16), guest, host, gift, "Wedding")
    town.pay(day + 17, town.cash, host, town.wages(0.8, 2.5))
    town.pay(day + 20, host, town.outsider("firm"), town.wages(3, 5), "Wedding")
    return [host]


@_lookalike
def _group_trip(town: Town) -> list[Party]:
    organiser, day, share, count = town.person(), town.start(20), town.wages(0.2, 0.45), town.dice.randint(6, 14)
    for _ in range(count):
        town.pay(day + town.dice.uniform(0, 9), town.outsider(), organiser, share, "Trip")
    town.pay(day + 10, organiser, town.outsider("firm", "near"), share * count, "Trip")
    return [organiser]


@_lookalike
def _renovation(town: Town) -> list[Party]:
    owner, builder, day = town.person(), town.known(town.traders), town.start(120)
    town.pay(day, town.dice.choice(town.lenders), owner, cost := town.rounded(town.wages(8, 20), 100), "Loan")
    for number, share in enumerate((0.1, 0.2, 0.3, 0.4)):
        town.pay(day + 5 + 28 * number, owner, builder, town.about(cost * share, 0.1), "Invoice")
    return [owner]


@_lookalike
def _club(town: Town) -> list[Party]:
    club, day, fee = town.customer("firm", "club", town.wage), town.start(40), town.rounded(town.wages(0.04, 0.1), 1)
    for _ in range(town.dice.randint(50, 110)):
        town.pay(day + town.dice.uniform(0, 25), town.known(town.people, "person"), club, fee, "Membership")
    town.pay(day + 30, club, town.outsider("firm"), fee * 30, "Membership")
    hall = town.biller()
    for month in town.months:
        town.pay(month + 3.4, club, hall, fee * 3, "Rent")
    return [club]


@_lookalike
def _charity(town: Town) -> list[Party]:
    charity, partner = _office(town, "charity", town.wages(4, 6), town.wage * 2), town.outsider("firm", "far")
    donors = [(town.outsider(), town.rounded(town.wages(0.01, 0.08), 1)) for _ in range(25)]
    for number, month in enumerate(town.months):
        for donor, gift in donors:
            town.pay(month + 2.4, donor, charity, gift, "Donation")
        if number % 3 == 2:
            town.pay(month + 20.4, charity, partner, town.rounded(town.wages(2, 3), 50), "Donation")
    return [charity]


@_lookalike
def _seasonal_kiosk(town: Town) -> list[Party]:
    kiosk, supplier = town.customer("firm", "ice cream kiosk", town.wages(2, 5)), town.known(town.traders)
    for number, day in enumerate(town.every(5, 100)):
        town.pay(day, town.cash, kiosk, town.wages(0.5, 1.5))
        town.pay(day + 1, town.acquirer, kiosk, town.wages(0.2, 0.8), "Card takings")
        if number % 3 == 2:
            town.pay(day + 2, kiosk, supplier, town.wages(1.5, 2.5), "Invoice")
            town.pay(day + 4, kiosk, town.biller(), town.wages(0.3, 0.8), "Bill")
    return [kiosk]


@_lookalike
def _farm(town: Town) -> list[Party]:
    farm, buyer = _office(town, "farm", town.wages(6, 10), town.wage * 2), town.known(town.traders)
    for day in town.every(15, 45):
        town.pay(day, buyer, farm, crop := town.wages(15, 35), "Invoice")
        town.pay(day + town.dice.uniform(3, 25), farm, town.known(town.traders), crop * 0.6, "Invoice")
    return [farm]


@_lookalike
def _car_dealer(town: Town) -> list[Party]:
    dealer, auction = _office(town, "car dealer", town.wages(20, 30), town.wage * 4), town.outsider("firm", "near")
    for day in town.every(8, town.days):
        town.pay(day, dealer, auction, (price := town.wages(2, 9)) * 0.82, "Car")
        buyer = town.cash if town.dice.random() < 0.25 else town.outsider()
        town.pay(day + town.dice.uniform(5, 40), buyer, dealer, price, "Car")
    return [dealer]


@_lookalike
def _landlord(town: Town) -> list[Party]:
    landlord, lender = town.resident("retired"), town.dice.choice(town.lenders)
    rents = [(town.outsider(), town.rounded(town.wages(0.3, 0.6), 1)) for _ in range(town.dice.randint(3, 9))]
    for month in town.months:
        for tenant, rent in rents:
            town.pay(month + town.dice.uniform(0, 4), tenant, landlord, rent, "Rent")
        town.pay(month + 5.4, landlord, lender, sum(rent for _, rent in rents) * 0.7, "Mortgage")
        if town.dice.random() < 0.25:
            rents[0] = town.outsider(), rents[0][1]
            rents.reverse()
    return [landlord]


@_lookalike
def _letting_agent(town: Town) -> list[Party]:
    agent = _office(town, "letting agent", town.wages(8, 12), town.wage * 2)
    for _ in range(5):
        owner = town.outsider()
        rents = [(town.outsider(), town.wages(0.4, 0.7)) for _ in range(town.dice.randint(1, 4))]
        for month in town.months:
            for tenant, rent in rents:
                town.pay(month + town.dice.uniform(0, 3), tenant, agent, rent, "Rent")
            town.pay(month + 6.4, agent, owner, sum(rent for _, rent in rents) * 0.92, "Rent")
    return [agent]


@_lookalike
def _student_hall(town: Town) -> list[Party]:
    students, hall = [town.resident("student", town.start(60)) for _ in range(14)], town.outsider("firm")
    town.share("address", students)
    for student in students:
        for month in town.months:
            if student.holder and month >= student.holder.opened:
                town.pay(month + 1.5, student, hall, town.wage * 0.2, "Rent")
    return students


@_lookalike
def _student_from_abroad(town: Town) -> list[Party]:
    day = town.start(150)
    student, parent, college = town.resident("student", day), town.outsider("person", "far"), town.outsider("firm")
    for term in (day + 4, day + 130):
        town.pay(term, parent, student, fee := town.rounded(town.wages(3, 6), 50), "Family")
        town.pay(term + 3, student, college, fee * 0.8, "Tuition")
    return [student]


@_lookalike
def _payroll_bureau(town: Town) -> list[Party]:
    bureau = _office(town, "payroll bureau", town.wages(20, 30), town.wage * 3)
    for _ in range(3):
        client, staff = town.outsider("firm"), [(town.outsider(), town.wages(0.6, 1.4)) for _ in range(6)]
        for month in town.months:
            town.pay(month + 23.4, client, bureau, (net := sum(wage for _, wage in staff)) * 1.3, "Wages")
            town.pay(month + 26.4, bureau, town.tax, net * 0.28, "Tax")
            for worker, wage in staff:
                town.pay(month + 25.4, bureau, worker, wage, "Wages")
    return [bureau]


@_lookalike
def _remittances_home(town: Town) -> list[Party]:
    workers = [town.resident("labourer") for _ in range(4)]
    town.share("address", workers)
    for worker in workers:
        family = town.outsider("person", town.dice.choice(("near", "far")))
        for month in town.months:
            if worker.holder and month >= worker.holder.opened:
                town.pay(month + 25.5, worker, family, town.rounded(town.about(worker.income * 0.3, 0.3), 5), "Family")
    return workers


@_lookalike
def _start_up(town: Town) -> list[Party]:
    day = town.start(120)
    firm = town.business(town.dice.choice(list(TRADES)), day)
    investor = town.outsider("firm", town.dice.choice(("home", "near")))
    town.pay(day + 3, investor, firm, capital := town.rounded(town.wages(15, 60), 500), "Loan")
    for part in town.split(capital * 0.8, 6):
        town.pay(day + town.dice.uniform(5, 40), firm, town.known(town.traders), part, "Invoice")
    return [firm]


@_lookalike
def _holding(town: Town) -> list[Party]:
    holding = town.customer("firm", "holding", town.wages(4, 8))
    subsidiary, owner = town.firm(), town.resident("doctor")
    town.share("address", [holding, subsidiary, owner])
    for day in town.every(91, town.days):
        town.pay(day, subsidiary, holding, dividend := town.rounded(town.wages(8, 16), 100), "Dividend")
        town.pay(day + 8, holding, owner, dividend * 0.7, "Dividend")
        town.pay(day + 20, holding, town.tax, dividend * 0.22, "Tax")
    return [holding, owner]


@_lookalike
def _family_loan(town: Town) -> list[Party]:
    lender, borrower, day = town.person("old"), town.known(town.people, "person"), town.start(100)
    town.pay(day, lender, borrower, loan := town.rounded(town.wages(2, 10), 50), "Loan")
    town.pay(day + town.dice.uniform(20, 90), borrower, lender, loan, "Loan")
    return [lender]


@_lookalike
def _second_hand_seller(town: Town) -> list[Party]:
    seller = town.person()
    for day in town.every(6, 200):
        town.pay(day, town.outsider(), seller, town.about(town.wage * 0.07, 0.8), "Order")
    return [seller]


@_lookalike
def _one_man_firm(town: Town) -> list[Party]:
    """One client pays, and nearly all of it goes to the owner."""
    firm, owner = town.customer("firm", "consultancy", town.wages(3, 6)), town.outsider()
    client = town.outsider("firm", town.dice.choice(("home", "home", "near")))
    for number, month in enumerate(town.months):
        town.pay(month + 9.4, client, firm, fee := town.rounded(town.about(firm.income, 0.15), 50), "Invoice")
        town.pay(month + 14.4, firm, owner, town.rounded(fee * 0.7, 50), "Dividend")
        if number % 3 == 2:
            town.pay(month + 18.4, firm, town.tax, fee * 0.7, "Tax")
    return [firm]


@_lookalike
def _cash_wages(town: Town) -> list[Party]:
    """Seasonal workers, who live together and take their pay out in cash."""
    days, farm = town.every(14, 110), town.outsider("firm")
    workers = [town.customer("person", "labourer", town.wage * 0.7, days[0] - 8) for _ in range(5)]
    town.share("address", workers)
    for worker in workers:
        family, cash = town.outsider("person", "near"), town.dice.uniform(0.15, 0.7)
        for day in days:
            town.pay(day, farm, worker, wage := town.wages(0.3, 0.4), "Wages")
            town.pay(day + town.dice.uniform(0, 6), worker, town.cash, wage * cash)
            town.pay(day + 2, worker, family, wage * (0.85 - cash), "Family")
            town.pay(day + 5, worker, town.dice.choice(town.shops), wage * 0.12)
    return workers


@_lookalike
def _tuition_abroad(town: Town) -> list[Party]:
    parent, child = town.resident("doctor"), town.outsider("person", town.dice.choice(("near", "far")))
    child.name = town.place.person_name(town.dice, parent.name.split()[-1])
    for day in town.every(35, 250):
        town.pay(day, parent, child, town.rounded(town.about(town.wage * 0.7, 0.6), 5), "Tuition")
    return [parent]


@_lookalike
def _growing_firm(town: Town) -> list[Party]:
    firm, client = town.firm(), town.outsider("firm", town.dice.choice(("home", "near")))
    subcontractors = [town.known(town.traders) for _ in range(3)]
    for day in town.every(28, 180):
        town.pay(day, client, firm, contract := town.about(firm.income * 1.5, 0.3), "Invoice")
        for part in town.split(contract * 0.7, 3):
            town.pay(day + town.dice.uniform(1, 30), firm, town.dice.choice(subcontractors), part, "Invoice")
    return [firm]


@_lookalike
def _idle_savings(town: Town) -> list[Party]:
    saver, day = town.customer("person", "retired", town.wage / 3), town.days * town.dice.uniform(0.5, 0.9)
    town.pay(day, town.outsider("firm"), saver, payout := town.wages(8, 30), "Insurance")
    elsewhere = town.outsider()
    elsewhere.name = saver.name
    town.pay(day + town.dice.uniform(3, 20), saver, elsewhere, payout * town.dice.uniform(0.3, 1), "Savings")
    return [saver]
