"""Draws an invented example of each typology into pictures/, with the code that draws an alert."""

import re
from importlib.resources import files
from pathlib import Path

from moneytrail.reports.drawing import Arrow, Box, draw
from moneytrail.reports.html import render

# An arrow is "payer > payee: label", and "a, b > c" is two of them. A star marks a suspect, and brackets a second line.
FLOWS = {
    "fan-in": ["A, B, C, D > *Collector: 4,000"],
    "fan-out": ["*Distributor > A, B, C, D: 4,000"],
    "gather-scatter": ["A, B, C > *Hub: 6,000", "Hub > D, E, F: 5,800"],
    "scatter-gather": ["*Source > *A, *B, *C: 8,000", "A, B, C > *Collector: 7,800"],
    "pass-through chain": ["Source > *A: 30,000", "A > *B: 29,400", "B > *C: 28,800", "C > Destination: 28,200"],
    "cycle": ["*A > *B: 20,000", "B > *C: 19,600", "C > *D: 19,200", "D > A: 18,800"],
    "bipartite": ["*A, *B > *C, *D: 5,000"],
    "stack": ["*A, *B > *C, *D: 5,000", "C, D > *E, *F: 4,900"],
    "branching": ["*Source > A, B: 8,000", "A > C, D: 4,000", "B > E, F: 4,000"],
    "surge": ["Cash > *Customer (usually 2,000 a month): 60,000 in a week"],
    "structuring": ["Cash (Monday) > *Saver: 9,500", "Cash (Wednesday) > Saver: 9,800", "Cash (Friday) > Saver: 9,400"],
    "smurfing": ["Cash > *A, *B, *C: 3,000 a month", "A, B, C > Collector (abroad): 2,850"],
    "unexplained cash": ["Employer > *Clerk: 2,400 a month", "Cash > Clerk: 3,500 a month"],
    "cash-intensive front": [
        "Card takings > *Café: 8,000",
        "Cash (other cafés take 4,000) > Café: 30,000",
        "Café > Supplier: 25,000",
    ],
    "funnel account": ["Cash (one branch), Cash (another) > *Funnel: 7,000", "Funnel > Firm (abroad): 13,600"],
    "cashing out": ["Builder, Haulier > *Firm: 12,000 invoiced", "Firm > Cash: 21,500"],
    "money mule": [
        "Victim A, Victim B > *Student: 1,800",
        "Student > Controller: 2,900 that day",
        "Student > Cash: 500",
    ],
    "mule network": ["Victims > *A (one phone), *B (one phone), *C (one phone): 2,000", "A, B, C > Controller: 1,800"],
    "new account": ["Stranger > *Customer (opened last month): 18,000", "Customer > A, B: 8,800"],
    "dormant account": ["Stranger > *Customer (silent for a year): 25,000", "Customer > A, B: 12,000"],
    "shell company": ["Client > *Firm (no wages or rent): 90,000 in fees", "Firm > A (abroad), B (abroad): 44,000"],
    "back-to-back invoices": ["Buyer > *Trader: 40,000, then 52,000", "Trader > Seller: 38,400, then 49,900"],
    "layering": [
        "Source > *Firm A: 100,000 in March",
        "Firm A > *Firm B: 97,000 in 3 parts",
        "Firm B > Destination: 94,000 in May",
    ],
    "round trip": ["*Firm > Outsider (abroad): 80,000 in fees", "Outsider > *Owner (of the firm): 75,000 as a loan"],
    "high-risk country": ["*Customer > Firm (in a listed country): 15,000"],
    "unusual foreign dealings": [
        "*Plumber > Firm (where no other customer pays): 45,000",
        "Other plumbers > Suppliers (at home): 45,000",
    ],
    "unlicensed remitting": ["A, B, C, D > *Shop: 300", "Shop > Agent (abroad): 1,160"],
    "scam victim": [
        "*Victim > New payee (January): 200",
        "Victim > New payee (March): 1,500",
        "Victim > New payee (April): 9,000",
    ],
    "ghost or exploited workers": ["Employer > *A, *B, *C: 1,600 in wages", "A, B, C > Controller: 1,450 next day"],
    "ghost payroll": ["*Firm > A (one address), B (one address), C (one address): 2,200 in wages"],
    "turnover above profile": ["Employer > *Customer (declared 2,500): 2,500", "A, B > Customer: 6,000 each month"],
    "watchlist": ["*Customer > Payee (a name on a list): 4,000"],
}


def picture(typology: str, flows: list[str]) -> str:
    boxes: dict[str, Box] = {}

    def key_of(party: str) -> str:
        key = party.lstrip("*")
        name, _, note = key.removesuffix(")").partition(" (")
        if party == name and (known := [other for other in boxes if boxes[other].name == name]):
            return known[0]
        boxes.setdefault(key, Box(name, note, marked=party != key))
        return key

    arrows = []
    for flow in flows:
        ends, _, label = flow.partition(": ")
        payers, payees = ([key_of(party) for party in side.split(", ")] for side in ends.split(" > "))
        arrows += [Arrow(payer, payee, label, weight=0) for payer in payers for payee in payees]
    opening, _, shapes = str(draw(f"An example of {typology}", boxes, arrows)).strip().partition(">")
    [marker] = re.findall("<defs>.*</defs>", render("arrowhead.html"))
    return f'{opening} xmlns="http://www.w3.org/2000/svg"><style>{_style()}</style>{marker}{shapes}\n'


def _style() -> str:
    """A drawing's rules from the pages' style sheet, in its light colours."""
    sheet = (files("moneytrail.reports") / "templates/page.css").read_text("utf-8")
    colours = dict(reversed(re.findall(r"--(\w+): (#\w+)", sheet)))
    rules = re.findall(r"(?m)^(?:\.drawing|#arrowhead) .*", sheet)
    rules.append(".drawing { margin: 0; background: var(--card); font-family: sans-serif; }")
    rules.append("#arrowhead path { fill: inherit; stroke: none; }")  # on a page it stands outside the drawing
    return re.sub(r"var\(--(\w+)\)", lambda found: colours[found[1]], "".join(rules))


if __name__ == "__main__":
    for name, its_flows in FLOWS.items():
        file = Path(__file__).with_name("pictures") / f"{name.replace(' ', '-')}.svg"
        file.write_text(picture(name, its_flows), "utf-8")
