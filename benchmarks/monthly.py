"""What a bank's analyst finds month by month, from the past alone, beside two plain rankings.

    python benchmarks/monthly.py FOLDER     transfers.csv, customers.csv and truth.csv, as for bank.py
    python benchmarks/monthly.py SEED       the simulator

At each month's end, the analyst opens up to 8 of the best alerts, or customers, that are mostly new to them. A scheme
is found when a suspect of it is opened after it began. There is no database, and no watchlist.
"""

import sys
from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from moneytrail.customers.profiles import filed_particulars
from moneytrail.queue.assessment import assess
from moneytrail.queue.detectors import Background, detect
from moneytrail.settings import Settings
from moneytrail.simulation import simulate
from moneytrail.simulation.scoring import Export

A_MONTH = 8
Ranking = Iterator[set[str]]  # the customers in each alert


def by_moneytrail(transfers: pd.DataFrame, customers: pd.DataFrame) -> Ranking:
    export = Export.of(transfers, customers)
    ledger, settings = export.ledger, Settings()
    found = detect(ledger, settings, Background(filed_particulars(customers, ledger.base_currency), export.texts))
    return (
        set(ledger.accounts.owner.iloc[list(one.suspects)].dropna()) for one in assess(ledger, settings, found).findings
    )


def monthly_credits(transfers: pd.DataFrame, customers: pd.DataFrame) -> "pd.Series[float]":
    """By customer, the most that others paid them in one month."""
    owner = customers.set_index("account").customer_id
    payer, payee = transfers.sender.map(owner), transfers.receiver.map(owner)
    months = transfers.amount[payer != payee].groupby([payee, transfers.timestamp.dt.to_period("M")]).sum()
    return months.groupby(level=0).max()


def by_declared(transfers: pd.DataFrame, customers: pd.DataFrame) -> Ranking:
    """The usual rule. A customer who declared nothing is held against the median."""
    declared = pd.to_numeric(customers.expected_monthly_turnover).groupby(customers.customer_id).first()
    excess = monthly_credits(transfers, customers) / declared.where(declared > 0, declared.median())
    return ({customer} for customer in excess.dropna().sort_values(ascending=False).index)


def by_money(transfers: pd.DataFrame, customers: pd.DataFrame) -> Ranking:
    return ({customer} for customer in monthly_credits(transfers, customers).sort_values(ascending=False).index)


def main(given: str) -> None:
    if given.isdecimal():
        bank = simulate(int(given))
        transfers, customers, truth = bank.transfers, bank.customers, bank.truth
    else:
        transfers, truth = (pd.read_csv(Path(given, f"{name}.csv")) for name in ("transfers", "truth"))
        customers = pd.read_csv(Path(given, "customers.csv"), dtype=str)
    transfers = transfers.assign(timestamp=pd.to_datetime(transfers.timestamp, utc=True).dt.tz_localize(None))
    truth = truth.assign(
        customer=truth.account.map(customers.set_index("account").customer_id),
        at=truth.transaction_id.map(transfers.set_index("transaction_id").timestamp),
    )
    for rank in (by_moneytrail, by_declared, by_money):
        seen, opened = set(), []
        for month in sorted(transfers.timestamp.dt.to_period("M").unique()):
            begun, room = truth[truth["at"] <= month.end_time], len(opened) + A_MONTH
            for people in rank(transfers[transfers.timestamp <= month.end_time], customers):
                if len(opened) < room and people and 2 * len(people - seen) >= len(people):
                    seen |= people
                    opened.append(set(begun.scheme[begun.customer.isin(people)]))
        found = f"{len(set().union(*opened))} of {truth.scheme.nunique()} schemes"
        print(f"{rank.__name__}: {found}; {sum(map(bool, opened))} of the {len(opened)} opened were true", flush=True)


if __name__ == "__main__":
    main(sys.argv[1]) if len(sys.argv) == 2 else sys.exit(__doc__)
