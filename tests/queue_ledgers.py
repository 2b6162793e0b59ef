"""A small town's ledger with a few schemes in it, for the tests of the queue."""

from itertools import pairwise

import numpy as np
import pandas as pd

START, DAYS, PEOPLE, BANKS = pd.Timestamp("2024-01-01", tz="UTC"), 91, 240, 24
HOSTILE = "</td><script>window.broken=1</script><img src=//example.invalid/x>\x1b[31m'\"{{7*7}}"
COLUMNS = ["sender", "receiver", "day", "amount", "scheme", "typology"]
FAN_BREAK = 75  # the day by which only a part of the fan-in has happened


def person(number):
    return f"P{number:03}"


def daily_life(dice):
    for number in range(PEOPLE):
        wage, friends = round(dice.uniform(1_500, 2_500), 2), dice.integers(0, PEOPLE, 2)
        yield from ((f"E{number % 6}", person(number), day + 0.4, wage) for day in range(3, DAYS, 30))
        for day in dice.uniform(0, DAYS, 8):
            yield person(number), f"S{number % 10}", day, round(dice.lognormal(4, 0.5), 2)
        for friend in friends[friends != number]:
            for day in range(int(dice.integers(20)), DAYS, 20):
                yield person(number), person(friend), day + dice.random(), round(dice.lognormal(4.5, 0.5), 2)
    for day in dice.uniform(0, DAYS, 100):
        yield *map(person, dice.choice(PEOPLE, 2, replace=False)), day, round(dice.lognormal(5, 0.5), 2)


def schemes():
    for hop, ends in enumerate(pairwise([1, 2, 3, 4, 5, 6, 1])):
        yield *map(person, ends), 40 + hop / 2, 60_000 - 500 * hop, "loop", "cycle"
    for place, payer in enumerate(range(21, 35)):
        yield person(payer), person(20), FAN_BREAK - 2.2 + place / 4, 20_000 + 731.5 * place, "funnel", "fan-in"


def oddities(dice):
    """Lone payments of about a euro between strangers. No signal minds them, but labels can teach them."""
    for day in np.linspace(1, DAYS - 1, 90):
        ends = map(person, dice.choice(np.arange(50, PEOPLE), 2, replace=False))
        yield *ends, day, round(dice.uniform(1, 2), 2), "", "oddity"


def town(planted=True, more=()):
    dice = np.random.default_rng(0)
    rows = [(*payment, "", "") for payment in daily_life(dice)]
    rows += [*schemes(), *oddities(dice), *more] if planted else []
    table = pd.DataFrame(rows, columns=COLUMNS).sort_values("day", ignore_index=True)
    return table.assign(
        transaction_id=[f"T{number:05}" for number in table.index],
        timestamp=(START + pd.to_timedelta(table.day, "D")).dt.floor("s"),
        currency="EUR",
        reference=np.where(table.scheme == "loop", HOSTILE, ""),
    )


def loadable(table):
    return table[["transaction_id", "sender", "receiver", "timestamp", "amount", "currency", "reference"]]


def accounts(table):
    ids = sorted({*table.sender, *table.receiver})
    banks = [f"Bank {int(name[1:]) % BANKS}" for name in ids]
    return pd.DataFrame({"account": ids, "bank": banks, "name": [HOSTILE if name == "P002" else "" for name in ids]})
