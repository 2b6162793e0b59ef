"""The planted schemes. A careful one is slower and smaller, and uses accounts with an ordinary life."""

from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import pairwise

from .bank import CASH, EUROPE, FAR, Account, Bank, rounded, workday
from .life import JOBS, do_business, live, new_firm, new_person


@dataclass
class Scheme:
    bank: Bank
    number: int
    typology: str
    careful: bool
    start: int
    members: list[Account] = field(default_factory=list)

    def person(self, job: str = "", established: bool = False) -> Account:
        bank = self.bank
        settled = self.careful or established or bank.random() < 0.5
        job = job or bank.choice([*JOBS[2:6], "student", "unemployed", "self-employed"])
        person = new_person(bank, job, None if settled else self.start - bank.randint(5, 60))
        if settled or bank.random() < 0.4:
            live(bank, person)
        self.members.append(person)
        return person

    def firm(self, trade: str, established: bool = False) -> Account:
        bank = self.bank
        settled = self.careful or established
        firm = new_firm(bank, trade, None if settled or bank.random() < 0.4 else self.start - bank.randint(10, 120))
        if settled:
            do_business(bank, firm, bank.someone(), firm.monthly * 0.1)
        self.members.append(firm)
        return firm

    def days(self, count: int, span: int) -> list[int]:
        return self.bank.days(count, self.start, min(355, self.start + span * (3 if self.careful else 1)))

    def amount(self, usual: float, spread: float = 0.35) -> float:
        return self.bank.about(usual * (0.45 if self.careful else 1), spread)

    def later(self, day: float) -> float:
        return day + (self.bank.uniform(2, 9) if self.careful else self.bank.uniform(0.05, 1.5))

    def less_cut(self, amount: float) -> float:
        return amount * self.bank.uniform(0.8 if self.careful else 0.92, 0.98)

    def pay(self, sender: Account, receiver: Account, amount: float, day: float, reference: str = "") -> float:
        """Book and label a payment, and return its time, so that the next hop can follow it."""
        between_firms = sender.kind == receiver.kind == "firm"
        if not reference and self.bank.random() < (0.25 if between_firms else 0.7):
            amount = rounded(amount, 50 if amount > 1000 else 5)
        booking = self.bank.pay(sender, receiver, amount, workday(day) if between_firms else day, reference)
        if booking is None:
            return day
        booking.scheme, booking.typology = self.number, self.typology
        booking.labelled = tuple(account for account in (sender, receiver) if account in self.members)
        return booking.day

    def chain(self, path: list[Account], amount: float, day: float) -> None:
        for sender, receiver in pairwise(path):
            day = self.later(self.pay(sender, receiver, amount, day))
            amount = self.less_cut(amount)

    def gather(self, hub: Account, receipts: list[tuple[Account, float, int]], exits: list[Account], run: int) -> None:
        """Pay the receipts into the hub, which passes them on in batches of `run`."""
        for first in range(0, len(receipts), run):
            batch = receipts[first : first + run]
            last = max(self.pay(payer, hub, amount, day) for payer, amount, day in batch)
            total = sum(amount for _, amount, _ in batch)
            self.pay(hub, self.bank.choice(exits), self.less_cut(total), self.later(last))


def structuring(s: Scheme) -> None:
    low, high = (1800, 4800) if s.careful else (8200, 9900)
    deposits = [(CASH, s.bank.uniform(low, high), day) for day in s.days(s.bank.randint(8, 15), 50)]
    s.gather(s.person(), deposits, [s.bank.abroad(EUROPE), s.bank.some_firm()], 4)


def smurfing(s: Scheme) -> None:
    collector, receipts = s.person(), []
    for smurf in [s.person() for _ in range(s.bank.randint(4, 6))]:
        for day in s.days(4, 45):
            amount = s.amount(2800)
            receipts.append((smurf, s.less_cut(amount), int(s.later(s.pay(CASH, smurf, amount, day))) + 1))
    s.gather(collector, sorted(receipts, key=lambda receipt: receipt[2]), [s.bank.abroad(FAR)], 5)


def mule_network(s: Scheme) -> None:
    bank = s.bank
    mules, herder = [s.person() for _ in range(bank.randint(3, 6))], bank.abroad(FAR, "person")
    if not s.careful:
        mules[1].phone = mules[0].phone
    for mule in mules:
        for day in s.days(bank.randint(2, 5), 30):
            way_out = bank.choice([herder, herder, CASH, bank.exchanges[0]])
            s.chain([bank.choice(bank.public), mule, way_out], s.amount(3200, 0.5), day)


def layering(s: Scheme) -> None:
    shells = [s.firm(s.bank.choice(["consulting", "wholesale", "property"])) for _ in range(s.bank.randint(2, 4))]
    source, exits = s.bank.abroad(FAR), [s.bank.abroad(FAR + EUROPE) for _ in range(2)]
    if not s.careful:
        shells[1].address = shells[0].address
    for day in s.days(s.bank.randint(4, 8), 70):
        s.chain([source, *shells, s.bank.choice(exits)], s.amount(48_000), day)


def round_tripping(s: Scheme) -> None:
    ring = [s.firm("construction", established=True), s.firm("consulting"), s.firm("property")]
    if s.bank.random() < 0.5:  # Another bank sees one of the hops.
        ring[2:2] = [s.bank.abroad(FAR)]
    for day in s.days(4, 80):
        s.chain([*ring, ring[0]], s.amount(40_000), day)


def cash_front(s: Scheme) -> None:
    front = s.firm(s.bank.choice(["cafe", "restaurant", "hairdresser"]), established=True)
    deposits = [(CASH, s.amount(front.monthly * 0.3), int(workday(day))) for day in s.days(30, 130)]
    s.gather(front, deposits, [s.person(), s.bank.outsider("firm")], 5)


def trade_mispricing(s: Scheme) -> None:
    payers = [s.bank.abroad(FAR + EUROPE) for _ in range(4)]
    receipts = [(s.bank.choice(payers), s.amount(65_000), int(workday(day))) for day in s.days(10, 110)]
    s.gather(s.firm("import and export"), receipts, [s.bank.abroad(["AE", "TR"]) for _ in range(2)], 2)


def vat_carousel(s: Scheme) -> None:
    missing, buffer, broker = (s.firm("wholesale") for _ in range(3))
    conduit = s.bank.abroad(EUROPE)
    for day in s.days(7, 90):
        net = s.amount(80_000, 0.2)
        # The conduit pays no VAT; the two domestic sales carry 23%, which the missing trader keeps.
        day = s.later(s.pay(conduit, broker, net * 1.04, day))
        day = s.later(s.pay(broker, buffer, net * 1.02 * 1.23, day))
        day = s.later(s.pay(buffer, missing, net * 1.23, day))
        s.pay(missing, conduit, net * 1.05, day)
        s.pay(missing, CASH, net * 0.08, s.later(day))
        s.pay(s.bank.tax, broker, net * 1.02 * 0.23, workday(int(day) + 40), "IVA")


def romance_scam(s: Scheme) -> None:
    victim = s.person("retired", established=True)
    suitors = [s.bank.abroad(FAR + EUROPE, "person") for _ in range(2)]
    for step, day in enumerate(s.days(s.bank.randint(7, 12), 90)):
        s.pay(victim, s.bank.choice(suitors), s.amount(700 * 1.28**step), day)


def investment_fraud(s: Scheme) -> None:
    bank, firm = s.bank, s.firm("consulting")
    receipts = [(bank.choice(bank.public), s.amount(7000, 0.7), day) for day in s.days(40, 110)]
    s.gather(firm, receipts, [s.person(), bank.abroad(FAR), bank.choice(bank.exchanges)], 5)
    for investor, amount, day in receipts[:15]:  # Early investors get returns, to draw the others.
        for month in (1, 2, 3):
            s.pay(firm, investor, amount * 0.04, day + 30 * month)


def invoice_redirection(s: Scheme) -> None:
    firm, amount = s.firm("consulting"), s.amount(110_000)
    day = s.pay(s.bank.abroad(EUROPE), firm, amount, s.start)
    for _ in range(4):
        s.pay(firm, s.bank.abroad(FAR), amount * s.bank.uniform(0.18, 0.22), s.later(day))
    s.chain([firm, s.person(), CASH], amount * 0.08, s.later(day))


def account_takeover(s: Scheme) -> None:
    victim, day = s.person(s.bank.choice(["retired", "engineer"]), established=True), s.start + 0.9
    mules = s.bank.sample(s.bank.public, 3)
    for _ in range(s.bank.randint(4, 7)):
        day += s.bank.uniform(0.001, 0.02)
        s.pay(victim, s.bank.choice(mules), s.amount(2400), day)


def drug_dealing(s: Scheme) -> None:
    buyers = [s.bank.someone() for _ in range(35)]
    receipts = [(s.bank.choice(buyers), rounded(s.bank.about(60, 0.5)), day) for day in s.days(130, 120)]
    s.gather(s.person(), receipts, [CASH, CASH, s.bank.choice(s.bank.public)], 12)


def labour_exploitation(s: Scheme) -> None:
    boss, employer = s.person("self-employed"), s.bank.choice(s.bank.businesses)
    for _ in range(s.bank.randint(5, 8)):
        # The boss controls these accounts, so they count as a culprit's.
        worker = s.bank.open("person", "factory worker", 870, s.start - s.bank.randint(1, 12))
        worker.address, worker.phone = boss.address, worker.phone if s.careful else boss.phone
        s.members.append(worker)
        for day in range(s.start + 20, min(355, s.start + 200), 30):
            wage = s.bank.about(880, 0.05)
            paid = s.pay(employer, worker, wage, workday(day), "Vencimento")
            s.pay(worker, s.bank.choice([boss, boss, CASH]), s.less_cut(wage), s.later(paid))


def bribery(s: Scheme) -> None:
    official, conduit = s.person("civil servant", established=True), s.firm("consulting")
    relative, contractor = s.person(), s.bank.choice(s.bank.businesses)
    s.bank.watchlist.append((official.name, "pep"))
    for day in s.days(5, 120):
        s.chain([contractor, conduit, relative, official], s.amount(18_000), day)


def sanctions_evasion(s: Scheme) -> None:
    listed, firm = s.bank.abroad(["AE", "TR", "CY"], "person"), s.firm("import and export")
    s.bank.watchlist.append((listed.name, "sanctions"))
    if s.careful:
        listed.name = " ".join(reversed(listed.name.replace("i", "y").replace("c", "k").split()))
    supplier = s.bank.abroad(EUROPE)
    for day in s.days(5, 90):
        s.chain([listed, firm, supplier], s.amount(35_000), day)


def underground_banking(s: Scheme) -> None:
    senders = [s.bank.someone() for _ in range(45)] + [CASH] * 15
    receipts = [(s.bank.choice(senders), s.amount(900, 0.7), day) for day in s.days(90, 150)]
    s.gather(s.person("self-employed"), receipts, [s.bank.abroad(["AE", "TR", "GB"]) for _ in range(2)], 9)


# Each typology with its number of plain and of careful schemes: 27 and 14.
PLAN: list[tuple[Callable[[Scheme], None], int, int]] = [
    (structuring, 2, 1),
    (smurfing, 2, 1),
    (mule_network, 3, 1),
    (layering, 2, 1),
    (round_tripping, 1, 1),
    (cash_front, 2, 1),
    (trade_mispricing, 1, 1),
    (vat_carousel, 1, 1),
    (romance_scam, 2, 1),
    (investment_fraud, 1, 1),
    (invoice_redirection, 2, 0),
    (account_takeover, 2, 0),
    (drug_dealing, 1, 1),
    (labour_exploitation, 2, 0),
    (bribery, 1, 1),
    (sanctions_evasion, 1, 1),
    (underground_banking, 1, 1),
]


def plant_schemes(bank: Bank) -> None:
    plan = [(plant, copy >= plain) for plant, plain, careful in PLAN for copy in range(plain + careful)]
    bank.shuffle(plan)
    for number, (plant, careful) in enumerate(plan, 1):
        plant(Scheme(bank, number, plant.__name__, careful, bank.randint(20, 200 if careful else 290)))
