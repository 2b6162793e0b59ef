"""Write a large bank's export, for timing: a simulated bank, copied under other names and IBANs.

usage: large_bank.py CUSTOMERS MONTHS FOLDER

Each copy has about 2,750 customers and four schemes for each month. All share the large shops, offices and payers.
"""

import sys
from itertools import product
from pathlib import Path

import duckdb
import pandas as pd

from moneytrail.simulation import simulate

BUSY = 60  # transfers a month, from which an outsider deals with every copy
SYLLABLES = ["".join(letters) for letters in product("bdfghklmnprstvz", "aeiou")]
TRANSFERS, CUSTOMERS, WATCHLIST = "transfers.csv", "customers.csv", "watchlist.csv"


def renumbered(account: str, number: int) -> str:
    new = f"{account[:-8]}{number:08}"
    if not new[2:4].isdecimal():
        return new
    digits = "".join(str(int(sign, 36)) for sign in f"{new[4:]}{new[:2]}00")
    return f"{new[:2]}{98 - int(digits) % 97:02}{new[4:]}"


def renamed(texts: "pd.Series[str]", copy: int) -> "pd.Series[str]":
    """Two syllables go before each long word, so that given names, `Ltd` and `Road` mostly stay."""
    start = (SYLLABLES[copy * 31 % len(SYLLABLES)] + SYLLABLES[copy // len(SYLLABLES)]).title()
    return texts.str.replace(r"\b[A-Z]([a-z]{6})", start + r"\1", regex=True)


def write(customers: int, months: int, folder: Path) -> None:
    bank = simulate(1, months=months, schemes=4 * months)
    rows, file = bank.transfers, bank.customers
    dealings = pd.concat([rows.sender, rows.receiver]).value_counts()
    shared = dealings.index[dealings >= BUSY * months].difference(file.account)
    own = pd.Index(file.account).union(dealings.index).difference(shared)
    transfers, files = [], []
    for copy in range(round(customers / file.customer_id.nunique())):
        new = pd.Series([renumbered(one, copy * len(own) + place) for place, one in enumerate(own)], own, "str")
        columns = {"transaction_id": rows.transaction_id + f"-{copy}"}
        for end, name in (("sender", "sender_name"), ("receiver", "receiver_name")):
            columns[end] = rows[end].map(new).fillna(rows[end])
            columns[name] = renamed(rows[name], copy).where(rows[end].isin(own), rows[name])
        transfers.append(rows.assign(**columns))
        columns = {name: renamed(file[name], copy) for name in ("name", "address")}
        columns |= {name: file[name] + f"{copy:03}" for name in ("customer_id", "phone")}
        files.append(file.assign(**columns, account=file.account.map(new)))
    folder.mkdir(parents=True, exist_ok=True)
    duckdb.from_df(pd.concat(transfers)).order("timestamp").write_csv(str(folder / TRANSFERS))
    pd.concat(files).to_csv(folder / CUSTOMERS, index=False)
    bank.watchlist.assign(name=renamed(bank.watchlist.name, 0)).to_csv(folder / WATCHLIST, index=False)


if __name__ == "__main__":
    write(int(sys.argv[1]), int(sys.argv[2]), Path(sys.argv[3])) if len(sys.argv) == 4 else sys.exit(__doc__)
