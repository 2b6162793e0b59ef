"""Accounts and bookings. Time is counted in days from 1 January 2025."""

from dataclasses import dataclass
from datetime import date, timedelta
from random import Random

from schwifty import IBAN

START = date(2025, 1, 1)
DAYS = 365
MONTHS = [(date(2025, month, 1) - START).days for month in range(1, 13)]


def words(text: str) -> list[str]:
    return [word.replace("_", " ") for word in text.split()]


GIVEN = words("""Ana Maria João José Rui Inês Tiago Marta Pedro Sofia Nuno Rita Carlos Helena Miguel Teresa Paulo Joana
    António Fátima Diogo Beatriz Luís Catarina Vítor Graça Bruno Sandra Manuel Rosa Hugo Carla Duarte Leonor""")
FAMILY = words("""Silva Santos Ferreira Pereira Oliveira Costa Rodrigues Martins Sousa Fernandes Gonçalves Gomes Lopes
    Marques Alves Almeida Ribeiro Pinto Carvalho Teixeira Moreira Correia Mendes Nunes Soares Vieira Monteiro Cardoso
    Rocha Raposo Neves Coelho Cruz Cunha Pires Ramos Reis Simões Antunes Matos Fonseca Machado Araújo Barbosa Tavares
    Lourenço Castro Figueiredo Azevedo Freitas Brandão Seabra Valente Peixoto Mourão Quaresma""")
FOREIGN_GIVEN = words("Marc Elena Jonas Amir Clara Viktor Leila Tomas Nadia Oskar Yusuf Irina Daniel Mei Karim Eva")
SYLLABLES = words("al ber cor dan el fir gal hor lis mar nov or pel quin ros sel tav ul ver zan")
TOWNS = words("Viseu Aveiro Coimbra Leiria Águeda Tondela Mangualde Ovar Pombal Guarda")
EUROPE = words("ES ES FR DE NL IT BE")
EMIGRATION = words("FR FR CH LU DE GB")
FAR = words("AE TR CY MT LT GB CH")


@dataclass(eq=False)
class Account:
    iban: str
    name: str
    kind: str = "person"
    customer: int = 0  # Zero for an account at another bank.
    account_type: str = "current"
    born: date | None = None
    address: str = ""
    phone: str = ""
    occupation: str = ""
    opened: int = -10_000
    monthly: float = 0  # Usual income, from which the declared figure is drawn.
    country: str = "PT"


@dataclass
class Booking:
    day: float
    sender: Account
    receiver: Account
    amount: float
    reference: str
    scheme: int = 0
    typology: str = ""
    labelled: tuple[Account, ...] = ()


CASH = Account("CASH", "", kind="cash")


def workday(day: float) -> float:
    weekday = (START.weekday() + int(day)) % 7
    return day + (7 - weekday if weekday > 4 else 0)


def rounded(amount: float, step: int = 10) -> int:
    return max(step, round(amount / step) * step)


class Bank(Random):
    """The books, and the one source of chance that fills them."""

    def __init__(self, seed: int) -> None:
        super().__init__(seed)
        self.accounts: list[Account] = []
        self.bookings: list[Booking] = []
        self.watchlist: list[tuple[str, str]] = []
        self.persons: list[Account] = []
        self.firms: list[Account] = []
        self.public = [self.outsider() for _ in range(7000)]
        self.businesses = [self.outsider("firm") for _ in range(900)]
        self.shops = [
            self.outsider("firm", trade=trade)
            for trade in words("Supermercado Farmácia Combustíveis Restaurante Talho Loja") * 30
        ]
        self.utilities = [self.outsider("firm", trade=trade) for trade in words("Energia Águas Telecom Seguros") * 2]
        self.exchanges = [self.outsider("firm", country, "Digital Assets") for country in words("LT MT IE")]
        self.bookmakers = [self.outsider("firm", country, "Apostas") for country in words("PT MT")]
        self.acquirer = self.outsider("firm", trade="Pagamentos")
        self.lender = self.outsider("firm", trade="Crédito")
        self.tax = Account(self.iban("PT"), "Autoridade Tributária", "firm")
        self.welfare = Account(self.iban("PT"), "Segurança Social", "firm")

    def iban(self, country: str, code: int = 0) -> str:
        if country != "PT":
            return str(IBAN.random(country, random=self, use_registry=False))
        body = f"{code or self.randint(9001, 9014)}{self.randint(1, 12):04}{self.randrange(10**11):011}"
        # The national check digits make the international ones 50 for every Portuguese account.
        return f"PT50{body}{98 - int(body) * 100 % 97:02}"

    def coined(self) -> str:
        return "".join(self.sample(SYLLABLES, self.randint(2, 3))).title()

    def name(self, kind: str, country: str = "PT", trade: str = "") -> str:
        if kind == "firm":
            form = {"PT": "Lda", "ES": "SL", "FR": "SARL", "DE": "GmbH", "NL": "BV", "IT": "Srl"}.get(country, "Ltd")
            return " ".join(filter(None, [self.coined(), trade, form]))
        if country == "PT":
            return " ".join([self.choice(GIVEN), *self.sample(FAMILY, self.randint(2, 3))])
        return f"{self.choice(FOREIGN_GIVEN)} {self.coined()}"

    def outsider(self, kind: str = "person", country: str = "PT", trade: str = "") -> Account:
        return Account(self.iban(country), self.name(kind, country, trade), kind, country=country)

    def abroad(self, countries: list[str], kind: str = "firm") -> Account:
        return self.outsider(kind, self.choice(countries))

    def open(self, kind: str, occupation: str, monthly: float, opened: int | None = None) -> Account:
        account = Account(self.iban("PT", 9077), self.name(kind), kind, len(self.accounts) + 1)
        account.occupation, account.monthly = occupation, monthly
        account.account_type = "business" if kind == "firm" else "current"
        account.address = (
            f"{self.choice(['Rua', 'Avenida', 'Travessa'])} {self.choice(GIVEN)} {self.choice(FAMILY)} "
            f"{self.randint(1, 240)}, {self.choice(TOWNS)}"
        )
        account.phone = f"+351{self.choice([91, 92, 93, 96])}{self.randrange(10**7):07}"
        longest = 9000
        if kind == "person":
            age = self.uniform(*{"student": (19, 26), "retired": (66, 92)}.get(occupation, (22, 65)))
            account.born = START - timedelta(days=int(age * 365))
            longest = min(longest, int((age - 18) * 365))
            if self.random() < 0.06:
                account.name = self.name(kind, "abroad")
        account.opened = -self.randint(1, longest) if opened is None else opened
        self.accounts.append(account)
        return account

    def pay(self, sender: Account, receiver: Account, amount: float, day: float, reference: str = "") -> Booking | None:
        """Book a payment if this bank would see it. A whole day gets a random time."""
        seen = sender.customer or receiver.customer
        if not seen or sender is receiver or not max(0, sender.opened, receiver.opened) <= day < DAYS:
            return None
        if day == int(day):
            day += self.random()
        if CASH in (sender, receiver):
            amount, reference = rounded(amount), "Depósito numerário" if sender is CASH else "Levantamento"
        booking = Booking(day, sender, receiver, max(0.5, round(amount, 2)), reference or self.text(sender, receiver))
        self.bookings.append(booking)
        return booking

    def text(self, sender: Account, receiver: Account) -> str:
        """Honest and planted payments share their wording, so that it tells them apart no better than in life."""
        if receiver in self.exchanges or receiver in self.bookmakers:
            return f"Carregamento {self.randrange(10**6)}"
        if receiver.kind == "firm":
            number = self.randint(1, 4000)
            if sender.country != receiver.country:
                return self.choice([f"Invoice {number}", f"INV-{number}", f"Order {number}", ""])
            return self.choice([f"FT 2025/{number}", f"Fatura {number}", "Pagamento", "Serviços", ""])
        return self.choice(["", "", "Transferência", "Trf imediata", "Pagamento", "Acerto", "Empréstimo", "Ajuda"])

    def about(self, amount: float, spread: float = 0.3) -> float:
        return amount * self.lognormvariate(-(spread**2) / 2, spread)

    def days(self, count: float, first: int = 0, last: int = DAYS) -> list[int]:
        return sorted(self.randrange(first, last) for _ in range(int(count + self.random())))

    def someone(self) -> Account:
        return self.choice(self.persons if self.persons and self.random() < 0.15 else self.public)

    def some_firm(self) -> Account:
        return self.choice(self.firms if self.firms and self.random() < 0.12 else self.businesses)
