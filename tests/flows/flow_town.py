"""An innocent town, and a way to plant transfers in it."""

from functools import cache

import numpy as np
import pandas as pd

from moneytrail.flows import detect
from moneytrail.ledger import Ledger
from moneytrail.settings import Settings

PEOPLE = 1_500
COLUMNS = ["sender", "receiver", "day", "amount"]
START = pd.Timestamp("2025-01-06")
AMOUNTS = [910, 1_430, 655, 2_120, 1_180, 770, 1_690, 540, 2_480, 1_020, 860, 1_310]
FAN_IN = [(f"p{100 + n}", "p7", 60 + n / 4, AMOUNTS[n]) for n in range(9)]
FAN_OUT = [("p7", f"p{200 + n}", 63 + n / 4, AMOUNTS[n + 1] - 200) for n in range(9)]
CHAIN = [(f"p{301 + n}", f"p{302 + n}", 70 + n, 6_000 - 60 * n) for n in range(4)]
SCHEMES = {
    "fan-in": FAN_IN,
    "fan-out": FAN_OUT,
    "gather-scatter": FAN_IN + FAN_OUT,
    "pass-through chain": CHAIN,
    "cycle": [(f"p{400 + n}", f"p{400 + (n + 1) % 6}", 40 + n / 2, AMOUNTS[n]) for n in range(6)],
    "scatter-gather": [("p7", f"p{500 + n}", 90 + n / 3, AMOUNTS[n]) for n in range(5)]
    + [(f"p{500 + n}", "p8", 93 + n / 3, AMOUNTS[n + 5]) for n in range(5)],
    "bipartite": [(f"p{600 + n // 4}", f"p{610 + n % 4}", 100 + n / 2, AMOUNTS[n]) for n in range(12)],
    "stack": [(f"p{700 + n // 3}", f"p{710 + n % 3}", 100 + n / 3, AMOUNTS[n]) for n in range(9)]
    + [(f"p{710 + n // 3}", f"p{720 + n % 3}", 104 + n / 3, AMOUNTS[n + 3]) for n in range(9)],
    "structuring": [("CASH", "p7", 45 + n, 9_900 - 130 * n) for n in range(5)],
    "surge": [("CASH", "p7", 45 + n / 2, 14_000 + 3_100 * n) for n in range(6)],
    "dormant account": [("sleeper", "p9", 2, 40), ("sleeper", "p9", 20, 65), ("p11", "sleeper", 130, 85_000)],
}


@cache
def town(seed=0, days=150):
    """Wages with staff turnover, rent, shops, a Saturday market, an exchange, cash, and friends who pay each other."""
    random, rows = np.random.default_rng(seed), []

    def anyone():
        return f"p{random.integers(PEOPLE)}"

    def spend(typical):
        return round(random.lognormal(np.log(typical), 0.8), 2)

    for person in range(PEOPLE):
        wage = spend(2_500)
        joins, leaves = (0, days) if person % 10 else sorted(random.uniform(0, days, 2))
        for day in range(24, days, 30):
            if joins <= day <= leaves:
                rows.append((f"employer{person % 12}", f"p{person}", day + 0.3, wage))
            if person % 3 == 0:
                rows.append((f"p{person}", f"landlord{person % 40}", day + 2 + random.random(), round(wage * 0.9)))
    rows += [(anyone(), f"shop{random.zipf(1.5) % 30}", random.uniform(0, days), spend(40)) for _ in range(9_000)]
    rows += [(anyone(), "stall", day + random.random() / 3, spend(90)) for day in range(5, days, 7) for _ in range(20)]
    rows += [(anyone(), "exchange", random.uniform(0, days), spend(800)) for _ in range(1_000)]
    rows += [("exchange", anyone(), random.uniform(0, days), spend(800)) for _ in range(1_000)]
    rows += [(anyone(), "CASH", random.uniform(0, days), 50 * random.integers(1, 8)) for _ in range(2_000)]
    rows += [(anyone(), anyone(), random.uniform(0, days), spend(150)) for _ in range(2_000)]
    return pd.DataFrame(rows, columns=COLUMNS)


def frame_of(rows):
    return rows.assign(timestamp=START + pd.to_timedelta(rows.day.astype(float), "D").dt.round("s"))


def ledger_of(rows, **properties):
    """Each property maps account ids to values."""
    accounts = pd.DataFrame({"pseudo": {"CASH": True}} | properties).rename_axis("id").reset_index()
    return Ledger.from_frame(frame_of(rows), accounts)


def with_planted(planted, **properties):
    """The planted transfers have the keys 0, 1, ..."""
    return ledger_of(pd.concat([pd.DataFrame(planted, columns=COLUMNS), town()], ignore_index=True), **properties)


def found_in(ledger, planted, **settings):
    """The findings that hold any of the planted transfers."""
    findings = detect(ledger, Settings(**settings)).findings
    return [finding for finding in findings if (ledger.key[list(finding.rows)] < len(planted)).any()]


def roles(ledger, finding):
    return {ledger.accounts.id[account]: role for account, role in finding.accounts.items()}


def outcome(ledger, found):
    """The findings, in terms that do not depend on a ledger's numbering."""
    return [
        (one.typology, round(one.score, 2), one.reason, sorted(ledger.key[list(one.rows)])) for one in found.findings
    ]


@cache
def noisy(seed=0, days=240):
    """The town with two schemes of each shape among its people, at any pace and size. `scheme` is missing elsewhere."""
    random, parts = np.random.default_rng(seed), []
    shapes = [name for name in SCHEMES if name not in ("surge", "dormant account")]
    for number, shape in enumerate(shapes * 2):
        rows = pd.DataFrame(SCHEMES[shape], columns=COLUMNS)
        names = sorted({*rows.sender, *rows.receiver} - {"CASH"})
        cast = {name: f"p{one}" for name, one in zip(names, random.choice(PEOPLE, len(names), False), strict=True)}
        day = random.uniform(35, days - 80) + (rows.day - rows.day.min()) * random.uniform(0.5, 1.5)
        size = 1 if shape == "structuring" else random.lognormal(0.5, 0.8)
        amount = (rows.amount * size * random.uniform(0.99, 1, len(rows))).round(2)
        parts.append(rows.replace({"sender": cast, "receiver": cast}).assign(day=day, amount=amount, scheme=number))
    return pd.concat([*parts, town(seed, days)], ignore_index=True)
