"""Laundering typologies, after those that FATF, FinCEN, Europol and the Egmont Group describe.

Each has a careless form and a careful one, which is slower and smaller, hides among honest payments, avoids round
amounts and shared particulars, and tries its route with small payments first.
"""

from collections.abc import Callable, Iterable
from itertools import pairwise

from moneytrail.errors import InputError
from moneytrail.simulation.stage import MONTH, Party, Scheme, Stage

Play = Callable[[Stage, bool], None]
TYPOLOGIES: dict[str, Play] = {}


def play(stage: Stage, typology: str, careful: bool, number: int) -> None:
    known = TYPOLOGIES | RINGS
    if typology not in known:
        raise InputError(f"The simulator has no typology {typology!r}. Use {', '.join(known)}.")
    with stage.playing(Scheme(f"{typology.replace(' ', '_').replace('-', '_')}-{number}", typology, careful)):
        known[typology](stage, careful)


def _typology(name: str) -> Callable[[Play], Play]:
    return lambda function: TYPOLOGIES.setdefault(name, function)


def _cover(stage: Stage, party: Party, monthly: float, since: float = 0) -> None:
    """Bills that make an account look lived in."""
    with stage.playing(None):
        for part in stage.split(monthly, stage.dice.randint(2, 4)):
            biller, day = stage.biller(), max(since, 0) + stage.dice.uniform(0, 28)
            for month in range(int(stage.days / MONTH) + 1):
                stage.pay(day + month * MONTH, party, biller, stage.about(part, 0.1), "Bill")


def _warm_up(stage: Stage, payer: Party, payee: Party, before: float) -> None:
    with stage.playing(None):
        for _ in range(2):
            stage.pay(before - stage.dice.uniform(15, 70), payer, payee, stage.wages(0.005, 0.04), "Thanks")


def _wait(stage: Stage, careful: bool) -> float:
    return stage.dice.uniform(3, 12) * stage.dice.choice((1, 1, 2)) if careful else stage.dice.uniform(0.02, 1.5)


def _partner(stage: Stage, careful: bool) -> Party:
    """The careless deal with a firm in a far country. The careful stay near, or use one that is already known."""
    if not careful:
        return stage.outsider("firm", "far")
    if stage.dice.random() < 0.4:
        return stage.acquaintance()
    return stage.outsider("firm", stage.dice.choice(("home", "home", "near")))


def _billed(stage: Stage, amount: float, careful: bool) -> float:
    return amount if careful else stage.rounded(amount, 50)


def _receive_fraud(stage: Stage, careful: bool, mule: Party, days: Iterable[float], exits: list[Party]) -> None:
    for day in days:
        amount = stage.wages(0.15, 0.6) if careful else stage.wages(0.3, 1.6)
        stage.pay(day, stage.outsider(), mule, amount, "Order")
        onward = amount * stage.dice.uniform(0.7 if careful else 0.9, 0.97)
        stage.pay(day + _wait(stage, careful), mule, stage.dice.choice(exits), onward)


@_typology("money mule")
def _mule(stage: Stage, careful: bool) -> None:
    mule = stage.person("working" if careful else "young")
    onward = _partner(stage, careful)
    days = stage.every(16, 100) if careful else stage.every(2, 20)
    if careful:
        _warm_up(stage, mule, onward, days[0])
    _receive_fraud(stage, careful, mule, days, [onward, onward, stage.cash])


@_typology("mule network")
def _herd(stage: Stage, careful: bool) -> None:
    first, size = stage.start(130), stage.dice.randint(4, 7)
    collectors = [_partner(stage, careful) for _ in range(1 + careful)]
    if careful:
        mules = [stage.person("young") for _ in range(size)]
    else:
        mules = [stage.newcomer("person", first - stage.dice.uniform(5, 40), stage.wage / 2) for _ in range(size)]
        stage.share("phone", mules[:3])
        stage.share("address", mules[2:])
    for mule in mules:
        begins = first + stage.dice.uniform(0, 50)
        days = [begins + stage.dice.uniform(0, 60 if careful else 12) for _ in range(stage.dice.randint(2, 5))]
        _receive_fraud(stage, careful, mule, days, collectors + [stage.cash] * (not careful))


@_typology("shell company")
def _shell(stage: Stage, careful: bool) -> None:
    size, days = stage.wages(5, 10) if careful else stage.wages(12, 30), stage.every(24, 270)
    shell = stage.newcomer("firm", days[0] - stage.dice.uniform(20, 900 if careful else 150), size * 1.3)
    clients = [_partner(stage, True) for _ in range(3)] if careful else [stage.firm()]
    payees = [_partner(stage, careful) for _ in range(2)]
    if careful:
        _cover(stage, shell, size * stage.dice.uniform(0.05, 0.18), days[0] - 20)
    for day in days:
        amount = _billed(stage, stage.about(size, 0.3), careful)
        stage.pay(day, stage.dice.choice(clients), shell, amount, "Fee")
        for part in stage.split(amount * (0.83 if careful else 0.97), 1 + careful):
            stage.pay(day + 1 + _wait(stage, careful), shell, stage.dice.choice(payees), part, "Invoice")


@_typology("cash-intensive front")
def _front(stage: Stage, careful: bool) -> None:
    front, payee = stage.firm(takes_cash=True), _partner(stage, careful)
    weekly = front.income / 4.3 * (stage.dice.uniform(0.35, 0.7) if careful else stage.dice.uniform(1.2, 2))
    days = stage.every(7, stage.dice.choice((200, stage.days)))
    for day in days:
        stage.pay(day, stage.cash, front, stage.about(weekly))
    for day in days[3::4]:
        stage.pay(day + 3, front, payee, stage.about(weekly * 3.7, 0.1), "Invoice")


@_typology("structuring")
def _structuring(stage: Stage, careful: bool) -> None:
    saver, payee = stage.person(), stage.outsider("firm", stage.dice.choice(("home", "far")))
    low, high = (0.08, 0.3) if careful else (0.85, 0.99)
    held = 0.0
    for number, day in enumerate(stage.every(17, 220) if careful else stage.every(5, 40), 1):
        stage.pay(day, stage.cash, saver, amount := stage.threshold * stage.dice.uniform(low, high))
        held += amount
        if number % 4 == 0:
            stage.pay(day + _wait(stage, careful), saver, payee, held * 0.95)
            held = 0


@_typology("smurfing")
def _smurfing(stage: Stage, careful: bool) -> None:
    smurfs = [stage.person(stage.dice.choice(("young", "old", "working"))) for _ in range(stage.dice.randint(3, 5))]
    collector = stage.person() if stage.dice.random() < 0.4 else stage.outsider("person", "near")
    stage.share("address", smurfs[: 2 if careful else None])
    for day in stage.every(40 if careful else 25, 240):
        for smurf in smurfs:
            amount = stage.wages(0.3, 0.8) if careful else stage.wages(1, 2.5)
            for part in stage.split(amount, stage.dice.randint(1, 2)):
                stage.pay(day + stage.dice.uniform(0, 8), stage.cash, smurf, part)
            stage.pay(day + 8 + _wait(stage, careful), smurf, collector, amount * 0.95, "Family")


@_typology("funnel account")
def _funnel(stage: Stage, careful: bool) -> None:
    days = stage.every(24 if careful else 12, 160)
    account = stage.firm() if careful else stage.newcomer("firm", days[0] - 60, stage.wages(4, 8))
    abroad = stage.outsider("firm", "near" if careful else "far")
    for day in days:
        amounts = [stage.wages(0.5, 1.5) * (0.6 if careful else 2) for _ in range(stage.dice.randint(3, 6))]
        for amount in amounts:
            stage.pay(day + stage.dice.uniform(0, 3), stage.cash, account, amount)
        stage.pay(day + 3 + _wait(stage, careful), account, abroad, sum(amounts) * 0.97, "Invoice")


@_typology("scam victim")
def _victim(stage: Stage, careful: bool) -> None:
    victim = stage.person(stage.dice.choice(("old", "old", "working")))
    payees = [stage.outsider("person", "home" if careful else "far") for _ in range(stage.dice.randint(1, 3))]
    amount, days = stage.wages(0.08, 0.2), stage.every(24 if careful else 14, 190 if careful else 130)
    for number, day in enumerate(days):
        payee = payees[number * len(payees) // len(days)]
        stage.pay(day, victim, payee, stage.rounded(stage.about(amount, 0.25), 5), "Loan")
        amount *= 1.3 if careful else 1.55


@_typology("layering")
def _layering(stage: Stage, careful: bool) -> None:
    layers = [stage.firm(), stage.dice.choice((stage.firm, stage.person))(), stage.firm()]
    path = [_partner(stage, careful), *layers, _partner(stage, careful)]
    for first in stage.every(70, 140)[:2]:
        day, amount = max(min(first, stage.days - 100), 0), stage.wages(12, 25) if careful else stage.wages(30, 60)
        for payer, payee in pairwise(path):
            for part in stage.split(amount, stage.dice.randint(1, 3) if careful else 1):
                stage.pay(day + stage.dice.uniform(0, 6 if careful else 1), payer, payee, part, "Invoice")
            day += stage.dice.uniform(12, 28) if careful else stage.dice.uniform(1, 4)
            amount *= stage.dice.uniform(0.94, 0.99)


@_typology("undeclared business")
def _above_profile(stage: Stage, careful: bool) -> None:
    account = stage.person()
    payers, payees = ([stage.outsider() for _ in range(count)] for count in (4 if careful else 12, 3))
    monthly = max(account.income, stage.wage) * (stage.dice.uniform(1, 2) if careful else stage.dice.uniform(5, 9))
    for day in stage.every(MONTH, stage.dice.choice((200, stage.days))):
        for payer in stage.dice.sample(payers, 4):
            stage.pay(
                day + stage.dice.uniform(0, 28), payer, account, stage.about(monthly / 4, 0.12 if careful else 0.5)
            )
        for part in stage.split(monthly * 0.85, 3):
            stage.pay(day + stage.dice.uniform(8, 35), account, stage.dice.choice(payees), part)


@_typology("loan-back")
def _loan_back(stage: Stage, careful: bool) -> None:
    firm, owner = stage.firm(), stage.person()
    takes, lends = (stage.outsider("firm", stage.dice.choice(("near", "far")) if careful else "far") for _ in range(2))
    stage.share("phone" if careful else "address", [firm, owner])
    if not careful:
        lends.name = takes.name
    day, total = stage.start(210), 0.0
    for _ in range(4):
        amount = _billed(stage, stage.wages(3, 6) if careful else stage.wages(10, 18), careful)
        stage.pay(day, firm, takes, amount, "Fee")
        day, total = day + stage.dice.uniform(15, 32), total + amount
    stage.pay(day + 20, lends, owner, stage.rounded(total * stage.dice.uniform(0.75, 0.97), 100), "Loan")
    stage.pay(day + 45, owner, stage.outsider("firm"), total * 0.85, "House")


@_typology("round trip")
def _round_trip(stage: Stage, careful: bool) -> None:
    firm, leaves, returns = stage.firm(), _partner(stage, careful), _partner(stage, careful)
    for day in stage.every(50, 220):
        amount = _billed(stage, stage.wages(6, 14) if careful else stage.wages(15, 40), careful)
        stage.pay(day, firm, leaves, amount, "Invoice")
        back = amount * stage.dice.uniform(0.93, 0.99)
        stage.pay(day + 3 + 2 * _wait(stage, careful), returns if careful else leaves, firm, back, "Loan")


@_typology("dormant account")
def _dormant(stage: Stage, careful: bool) -> None:
    account = stage.newcomer("person", -stage.dice.uniform(1500, 6000), stage.wage / 3)
    day, amount = stage.days * stage.dice.uniform(0.55, 0.85), stage.wages(4, 8) if careful else stage.wages(12, 30)
    exits = [stage.outsider("person", "home" if careful else "far") for _ in range(3)]
    if careful:
        _cover(stage, account, stage.wages(0.02, 0.12))
        _warm_up(stage, account, exits[0], day)
    for part in stage.split(amount, 1 + 2 * careful):
        stage.pay(day, stage.outsider("firm"), account, part, "Invoice")
        for piece in stage.split(part * 0.96, 2 if careful else 5):
            stage.pay(day + _wait(stage, careful), account, stage.dice.choice([*exits, stage.cash]), piece)
        day += 9


@_typology("unlicensed remitting")
def _remitting(stage: Stage, careful: bool) -> None:
    agent = stage.firm(takes_cash=True) if careful else stage.person()
    senders = [stage.outsider() for _ in range(25 if careful else 60)]
    partners = [stage.outsider("firm", "near" if careful else "far") for _ in range(2)]
    for day in stage.every(24 if careful else 12, 240):
        amounts = [stage.rounded(stage.wages(0.05, 0.45), 1) for _ in range(stage.dice.randint(6, 13))]
        for amount in amounts:
            stage.pay(day + stage.dice.uniform(0, 10), stage.dice.choice(senders), agent, amount, "Family")
        stage.pay(day + 10 + _wait(stage, careful), agent, stage.dice.choice(partners), sum(amounts) * 0.97)


@_typology("ghost payroll")
def _ghost_payroll(stage: Stage, careful: bool) -> None:
    firm, organiser, days = stage.firm(), stage.outsider(), stage.every(MONTH, 210)
    count = stage.dice.randint(3, 5) if careful else stage.dice.randint(5, 8)
    if careful:  # people with a life of their own, or accounts at other banks
        recruit = stage.dice.choice((stage.outsider, stage.person, stage.person))
        ghosts = [recruit() for _ in range(count)]
    else:
        ghosts = [stage.newcomer("person", days[0] - stage.dice.uniform(5, 40), stage.wage) for _ in range(count)]
        stage.share("address", ghosts[:3])
    for ghost in ghosts:
        wage, onward = stage.wages(0.7, 1.2), stage.dice.choice((stage.cash, organiser))
        for day in days:
            stage.pay(day, firm, ghost, wage, "Wages")
            stage.pay(day + _wait(stage, careful), ghost, onward, stage.about(wage * (0.75 if careful else 0.9), 0.04))


@_typology("labour exploitation")
def _exploitation(stage: Stage, careful: bool) -> None:
    employers = [stage.outsider("firm") for _ in range(1 + careful)]
    controller, days = stage.person(), stage.every(14, 200)
    workers = [stage.newcomer("person", days[0] - 10, stage.wage * 0.8) for _ in range(stage.dice.randint(4, 7))]
    if not careful:
        stage.share("phone", workers)
    abroad = stage.outsider("person", "near")
    for day in days:
        swept = 0.0
        for number, worker in enumerate(workers):
            stage.pay(day, employers[number % len(employers)], worker, wage := stage.wages(0.3, 0.38), "Wages")
            taken = wage * (0.7 if careful else 0.93)
            stage.pay(day + _wait(stage, careful) / 2, worker, controller, taken, "Rent")
            stage.pay(day + 7, worker, stage.cash, wage * 0.05)
            swept += taken
        stage.pay(day + 8, controller, stage.dice.choice((abroad, stage.cash)), swept * 0.85)


@_typology("trade-based laundering")
def _false_trade(stage: Stage, careful: bool) -> None:
    firm = stage.firm()
    buyer, seller = _partner(stage, careful), stage.outsider("firm", "near" if careful else "far")
    size, days = max(firm.income, 10 * stage.wage) * (0.4 if careful else 1.5), stage.every(32, 240)
    if careful:
        _warm_up(stage, firm, seller, days[0])
    for day in days:
        stage.pay(day, buyer, firm, amount := _billed(stage, stage.about(size, 0.4), careful), "Invoice")
        onward = _billed(stage, amount * stage.dice.uniform(0.92, 0.98), careful)
        stage.pay(day + 1 + _wait(stage, careful), firm, seller, onward, "Invoice")


@_typology("VAT carousel")
def _carousel(stage: Stage, careful: bool) -> None:
    days, size = stage.every(35 if careful else 14, 170), stage.wages(10, 18) if careful else stage.wages(30, 60)
    missing = stage.newcomer("firm", days[0] - 45, size)
    conduit = stage.outsider("firm", "near")
    path = [conduit, stage.firm(), *([stage.firm()] if careful else []), missing, conduit]
    for first in days:
        day, amount = first, stage.about(size, 0.25)
        for payer, payee in pairwise(path):
            stage.pay(day, payer, payee, amount, "Invoice")
            day, amount = day + _wait(stage, careful), amount * stage.dice.uniform(0.95, 0.99)


@_typology("cuckoo smurfing")
def _cuckoo(stage: Stage, careful: bool) -> None:
    """The customer awaits money from abroad, and gets it as strangers' cash."""
    customer = stage.person(stage.dice.choice(("young", "working")))
    for day in stage.every(60, 130)[:2]:
        for _ in range(stage.dice.randint(3, 4) if careful else stage.dice.randint(5, 8)):
            amount = stage.threshold * (stage.dice.uniform(0.15, 0.35) if careful else stage.dice.uniform(0.4, 0.95))
            stage.pay(day + stage.dice.uniform(0, 6 if careful else 2), stage.cash, customer, amount)


@_typology("crypto cash-out")
def _cash_out(stage: Stage, careful: bool) -> None:
    seller, platform = stage.person("young"), _partner(stage, careful)
    exits = [stage.cash, stage.outsider(), stage.outsider()]
    for day in stage.every(22 if careful else 8, 150):
        stage.pay(day, platform, seller, amount := stage.wages(0.6, 1.4) if careful else stage.wages(1.5, 4))
        for part in stage.split(amount * 0.9, 2):
            stage.pay(day + _wait(stage, careful), seller, stage.dice.choice(exits), part)


@_typology("charity abuse")
def _charity(stage: Stage, careful: bool) -> None:
    charity = stage.newcomer("firm", -stage.dice.uniform(100, 1500), stage.wages(1.5, 3))
    if charity.holder:
        charity.holder.trade = "charity"
    donors, abroad = [stage.outsider() for _ in range(40)], stage.outsider("person", "far")
    if careful:
        _cover(stage, charity, stage.wage * 0.3)
    for day in stage.every(MONTH, 240):
        gifts = [stage.rounded(stage.wages(0.03, 0.3 if careful else 0.8), 1) for _ in range(14)]
        for gift in gifts:
            stage.pay(day + stage.dice.uniform(0, 25), stage.dice.choice(donors), charity, gift, "Donation")
        stage.pay(day + 27, charity, abroad, sum(gifts) * 0.6, "Donation")
        stage.pay(day + 28, charity, stage.cash, sum(gifts) * 0.25)


@_typology("bribery")
def _bribery(stage: Stage, careful: bool) -> None:
    official, total = stage.person(), 0.0
    payers = [_partner(stage, careful) for _ in range(2)]
    days = stage.every(45, 230)
    for day in days:
        amount = _billed(stage, stage.wages(1.5, 3) if careful else stage.wages(4, 10), careful)
        stage.pay(day, stage.dice.choice(payers), official, amount, "Fee")
        total += amount
    stage.pay(days[-1] + 2, official, stage.outsider("firm"), total * 0.7, "Car")


@_typology("rapid loan repayment")
def _loan_repaid(stage: Stage, careful: bool) -> None:
    borrower, lender, days = stage.person(), stage.outsider("firm"), stage.every(22 if careful else 10, 130)
    loan = stage.rounded(stage.wages(5, 8) if careful else stage.wages(12, 20), 100)
    stage.pay(days[0], lender, borrower, loan, "Loan")
    stage.pay(days[0] + 2, borrower, stage.outsider("firm"), loan, "Car")
    for day, part in zip(days[1:], stage.split(loan, len(days) - 1), strict=True):
        stage.pay(day, stage.cash, borrower, part)
        stage.pay(day + _wait(stage, careful), borrower, lender, part, "Loan")


@_typology("invoice mill")
def _invoice_mill(stage: Stage, careful: bool) -> None:
    """Firms pay false invoices, and get the money back as cash for undeclared wages."""
    days, clients = stage.every(14 if careful else 7, 180), [stage.outsider("firm") for _ in range(4)]
    mill = stage.firm() if careful else stage.newcomer("firm", days[0] - 30, stage.wages(8, 15))
    for day in days:
        stage.pay(day, stage.dice.choice(clients), mill, amount := stage.wages(2, 6), "Invoice")
        for part in stage.split(amount * 0.9, 3):
            stage.pay(day + _wait(stage, careful), mill, stage.cash, part)


def _through(stage: Stage, careful: bool, layers: list[list[Party]]) -> None:
    """Each layer passes all that it got to the next."""
    step, amount = 9 if careful else 1, stage.wages(5, 10) if careful else stage.wages(15, 40)
    day = stage.start(len(layers) * step + 20) + 5
    held = dict(zip(layers[0], stage.split(amount, len(layers[0])), strict=True))
    for payers, payees in pairwise(layers):
        received = dict.fromkeys(payees, 0.0)
        for payer in payers:
            for payee, part in zip(payees, stage.split(held[payer] * 0.98, len(payees)), strict=True):
                stage.pay(day + stage.dice.random() * step * 0.8, payer, payee, part)
                received[payee] += part
        day, held = day + step, received


def _shape(*widths: int, closed: bool = False) -> Play:
    def ring(stage: Stage, careful: bool) -> None:
        layers = [[stage.person() for _ in range(width)] for width in widths]
        _through(stage, careful, layers + layers[:closed])

    return ring


# The textbook shapes, wholly among the bank's own customers.
RINGS = {
    "scatter-gather": _shape(1, 7, 1),
    "gather-scatter": _shape(6, 1, 6),
    "cycle": _shape(1, 1, 1, 1, 1, 1, closed=True),
}
