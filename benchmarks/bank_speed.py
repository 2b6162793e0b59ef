"""What profiles, screening, links and scenarios cost on a large bank: in a first run, and a day later.

    python benchmarks/bank_speed.py 200000

The bank is a simulated one of 2,500 customers, copied under other names. Its shops and offices are shared by all.
A few of its outsiders are on the watchlist.
"""

import argparse
from collections.abc import Callable
from dataclasses import replace
from resource import RUSAGE_SELF, getrusage
from time import process_time
from typing import TypeVar

import numpy as np
import pandas as pd

from moneytrail import scenarios
from moneytrail.customers.links import Links, find_links
from moneytrail.customers.profiles import filed_particulars, profiles_of
from moneytrail.ledger import Ledger
from moneytrail.runtime.memo import Memo
from moneytrail.screening import findings as screening
from moneytrail.screening.matching import Listed
from moneytrail.settings import Settings
from moneytrail.simulation import simulate
from moneytrail.simulation.scoring import Export

CUSTOMERS = 2_500
Result = TypeVar("Result")


def copied(table: pd.DataFrame, copies: int, columns: list[str]) -> pd.DataFrame:
    whole = pd.concat([table] * copies, ignore_index=True)
    number = pd.Series(np.repeat([f"{copy:03} " for copy in range(copies)], len(table)), dtype="str")
    word = number.str.translate(str.maketrans("0123456789", "aeiokmnrst"))
    return whole.assign(**{name: (word if name in ("name", "address") else number) + whole[name] for name in columns})


def enlarged(export: Export, copies: int) -> Ledger:
    ledger, count = export.ledger, len(export.ledger.accounts)
    is_shared = (np.bincount(np.r_[ledger.ends], minlength=count) > 500) & ~export.profiles.ours.to_numpy()
    large = ledger.take(np.repeat(np.arange(len(ledger)), copies))
    shift = np.tile(np.arange(copies, dtype=np.int32) * count, len(ledger))
    sender, receiver = (end + shift * ~is_shared[end] for end in large.ends)
    accounts = copied(ledger.accounts, copies, ["id", "owner", "name"])
    return replace(large, accounts=accounts, account_key=np.arange(len(accounts)), sender=sender, receiver=receiver)


def timed(what: str, work: Callable[[], Result]) -> Result:
    began = process_time()
    result = work()
    print(f"  {what}: {process_time() - began:.1f} s of processor time", flush=True)
    return result


def main(customers: int) -> None:
    bank, copies, memo = simulate(1, customers=CUSTOMERS), max(customers // CUSTOMERS, 1), Memo()
    export = Export.of(bank.transfers, bank.customers)
    scenarios.detect(export.ledger, Settings(), export.profiles, export.links)  # compiles
    ledger = enlarged(export, copies)
    file = copied(bank.customers.astype("str"), copies, ["account", "customer_id", "name", "address", "phone"])
    first = ledger.accounts[: len(export.ledger.accounts)]
    watchlist = [Listed(name) for name in first.name[first.owner.isna()].dropna().unique()[::400]]
    print(f"{file.customer_id.nunique():,} customers, {len(ledger.accounts):,} accounts, {len(ledger):,} transfers")

    def run(ledger: Ledger) -> tuple[pd.DataFrame, Links]:
        filed = timed("particulars", lambda: memo.result("file", "", lambda: filed_particulars(file, "EUR")))
        known = timed("profiles", lambda: profiles_of(ledger, filed, memo=memo))
        hits = timed("screening", lambda: screening.detect(ledger, known, watchlist, memo=memo))
        print(f"    {len(hits):,} findings")
        return known, timed("links", lambda: find_links(ledger, known, memo=memo))

    print("The first run, without the last day and the names that it brings")
    earlier = ledger.take(ledger.at < ledger.at[-1].astype("datetime64[D]"))
    is_seen = ledger.accounts.owner.notna() | (np.bincount(np.r_[earlier.ends], minlength=len(ledger.accounts)) > 0)
    run(replace(earlier, accounts=ledger.accounts.assign(name=ledger.accounts.name.where(is_seen))))
    del earlier
    print("A day later")
    known, links = run(ledger)
    found = timed("scenarios, as in any run", lambda: scenarios.detect(ledger, Settings(), known, links))
    print(f"    {len(found.findings):,} findings")
    print(f"At most {getrusage(RUSAGE_SELF).ru_maxrss / 2**20:.1f} GB of memory")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("customers", type=int)
    main(parser.parse_args().customers)
