"""What others of a customer's occupation or trade receive in a month."""

from collections import defaultdict
from dataclasses import dataclass
from statistics import median

from moneytrail.database import Database

FEWEST = 5  # customers; of fewer, a median says too little


@dataclass(frozen=True)
class Peers:
    count: int
    received: dict[str, float]  # by month: the median among those who received anything, in the base currency


def peers_of(db: Database, occupation: str, zone: str) -> Peers | None:
    rows, sums = db.read("views/peers", occupation=occupation, zone=zone), defaultdict(list)
    for month, amount in (pair for row in rows for pair in row["months"]):
        sums[month].append(amount)
    received = {month: median(amounts) for month, amounts in sums.items() if len(amounts) >= FEWEST}
    return Peers(len(rows), received) if received else None
