"""The labelled ledgers of benchmarks/detection.py, and schemes planted into them."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.cluster.hierarchy import DisjointSet

from moneytrail.ledger import Ledger

COLUMNS = ["sender", "receiver", "timestamp", "amount", "scheme", "typology"]


@dataclass(frozen=True)
class Labelled:
    """A ledger, and by row its scheme (-1 if innocent) and that scheme's typology."""

    ledger: Ledger
    scheme: np.ndarray
    typology: np.ndarray

    @classmethod
    def of(cls, rows: pd.DataFrame, accounts: pd.DataFrame | None = None) -> "Labelled":
        cash = pd.DataFrame({"id": ["CASH"], "pseudo": [True]})
        ledger = Ledger.from_frame(rows, pd.concat([accounts, cash]).drop_duplicates("id", keep="last"))
        return cls(ledger, pd.factorize(rows.scheme)[0][ledger.key], rows.typology.to_numpy()[ledger.key])

    def take(self, rows: np.ndarray | slice) -> "Labelled":
        return Labelled(self.ledger.take(rows), self.scheme[rows], self.typology[rows])


def simulated(folder: Path) -> pd.DataFrame:
    """AMLGentex or Tide."""
    truth = pd.read_csv(folder / "truth.csv", dtype=str).drop_duplicates("transaction_id")
    return pd.read_parquet(folder / "transfers.parquet").merge(truth, how="left", on="transaction_id")[COLUMNS]


def bitcoin(folder: Path, seed: int) -> pd.DataFrame:
    """Bitcoin-OTC's ratings as payments. It has no amounts, so they are drawn."""
    rows = pd.read_csv(folder / "soc-sign-bitcoinotc.csv.gz", names=["sender", "receiver", "rating", "second"])
    amount = np.random.default_rng(seed).lognormal(6, 1, len(rows)).round(2)
    rows = rows.assign(timestamp=pd.to_datetime(rows.second.astype(int), unit="s"), amount=amount)
    return rows.astype({"sender": str, "receiver": str}).reindex(columns=COLUMNS)


def attempts(path: Path) -> list[pd.DataFrame]:
    """AMLworld's attempts with four or more transfers."""
    found = []
    for block in path.read_text().split("BEGIN LAUNDERING ATTEMPT - ")[1:]:
        title, *lines, _ = block.strip().splitlines()
        rows = pd.DataFrame([line.split(",") for line in lines])
        rows = pd.DataFrame({"sender": rows[1] + rows[2], "receiver": rows[3] + rows[4], "timestamp": rows[0]})
        if len(rows) >= 4:
            found.append(rows.assign(timestamp=pd.to_datetime(rows.timestamp), typology=title.split(":")[0].lower()))
    return found


def planted(
    rows: pd.DataFrame, schemes: list[pd.DataFrame], count: int, seed: int, among: str, passed_on: bool = False
) -> pd.DataFrame:
    """Plant schemes at the times of random transfers. Each amount is a random transfer's, so amounts tell nothing.

    `among` says who takes part: "any" account; those "active" within 30 days; or "busy" ones, by their traffic then.
    With `passed_on`, a scheme starts with amounts from the ledger's middle half, and each party passes on what it got.
    """
    random = np.random.default_rng(seed)
    ends, ids = pd.factorize(pd.concat([rows.sender, rows.receiver]))
    times = np.tile(rows.timestamp.to_numpy(), 2)
    starts = rows.timestamp[rows.timestamp <= rows.timestamp.max() - pd.Timedelta(days=9)]
    whole_days = (rows.timestamp == rows.timestamp.dt.normalize()).all()
    parts = [rows]
    for number in random.choice(len(schemes), count, replace=False):
        scheme, start = schemes[number], starts.iloc[random.integers(len(starts))]
        roles, names = pd.factorize(pd.concat([scheme.sender, scheme.receiver]))
        weight = np.ones(len(ids))
        if among != "any":
            traffic = np.bincount(ends[abs(times - start.asm8) <= np.timedelta64(30, "D")], minlength=len(ids))
            weight = (traffic if among == "busy" else traffic > 0) + 1e-9
        sender, receiver = ids.to_numpy()[random.choice(len(ids), len(names), False, weight / weight.sum())][
            roles.reshape(2, -1)
        ]
        timestamp = scheme.timestamp - scheme.timestamp.min() + start
        if whole_days:
            timestamp = (timestamp + pd.Timedelta(days=random.random())).dt.normalize()
        amount = random.choice(rows.amount, len(scheme))
        if passed_on:
            amount = _passed_on(scheme, rows.amount.quantile(random.uniform(0.25, 0.75)), random)
        parts.append(scheme.assign(sender=sender, receiver=receiver, timestamp=timestamp, amount=amount, scheme=number))
    return pd.concat(parts, ignore_index=True)


def is_connected(scheme: pd.DataFrame) -> bool:
    parties = DisjointSet([*scheme.sender, *scheme.receiver])
    for sender, receiver in zip(scheme.sender, scheme.receiver, strict=True):
        parties.merge(sender, receiver)
    return parties.n_subsets == 1


def _passed_on(scheme: pd.DataFrame, size: float, random: np.random.Generator) -> pd.Series:
    """Each payer shares out what it holds, less 2%, among the payments that it has still to make."""
    held, left, amounts = defaultdict(float), Counter(scheme.sender), {}
    for row in scheme.sort_values("timestamp").itertuples():
        share = held[row.sender] / left[row.sender]
        amounts[row.Index] = round(0.98 * share or size * random.uniform(0.7, 1.3), 4)
        held[row.sender] -= share
        held[row.receiver] += amounts[row.Index]
        left[row.sender] -= 1
    return pd.Series(amounts)


def _warmed_up(rows: pd.DataFrame, random: np.random.Generator) -> pd.DataFrame:
    """Each link also gets an innocent payment of 1 to 20, from 25 to 50 days earlier (later, at the ledger's start)."""
    links = rows[rows.scheme.notna() & ~rows[["sender", "receiver"]].eq("CASH").any(axis=1)]
    links = links.drop_duplicates(["sender", "receiver"])
    lead = pd.to_timedelta(random.integers(25, 50, len(links)), "D")
    lead = lead * np.where(links.timestamp - lead < rows.timestamp.min(), -1, 1)
    amount = random.uniform(1, 20, len(links)).round(2)
    return pd.concat([rows, links.assign(timestamp=links.timestamp - lead, amount=amount, scheme=None)])


def _repeated(rows: pd.DataFrame, _: np.random.Generator) -> pd.DataFrame:
    """Two more rounds, 30 days apart and each a tenth larger: later where the ledger has room, else earlier."""
    bad, month = rows[rows.scheme.notna()], pd.Timedelta(days=30)
    way = np.where(bad.groupby("scheme").timestamp.transform("max") + 2 * month > rows.timestamp.max(), -1, 1)
    rounds = (bad.assign(timestamp=bad.timestamp + n * way * month, amount=bad.amount * (1 + n / 10)) for n in (1, 2))
    return pd.concat([rows, *rounds])


def _slowed(rows: pd.DataFrame, _: np.random.Generator) -> pd.DataFrame:
    began = rows.groupby("scheme").timestamp.transform("min").fillna(rows.timestamp)
    return rows.assign(timestamp=began + 4 * (rows.timestamp - began))


DODGES = {"as it is": lambda rows, _: rows, "warmed up": _warmed_up, "repeated": _repeated, "slowed": _slowed}
