"""Rank shifts: recall in the top 30, what fills the top on real ledgers, and speed.

usage: shifts.py [weirdnodes] [planted] [top] [speed] [--data DIR] [--islands FILE]
"""

import argparse
import runpy
import tempfile
from itertools import product
from pathlib import Path
from time import perf_counter

import numpy as np
import pandas as pd

from moneytrail import Workspace
from moneytrail.database import Database
from moneytrail.ledger import Ledger
from moneytrail.reports.shifts import section
from moneytrail.settings import Settings
from moneytrail.shifts import stage, stored
from moneytrail.shifts.levels import read_level
from moneytrail.shifts.metrics import LOCAL_METRICS
from moneytrail.shifts.periods import comparisons
from moneytrail.shifts.results import compute
from moneytrail.shifts.study import Options, Study

TOP = 30
SEEDS = 5
# How many changes of each kind an experiment plants.
EXPERIMENTS = {
    "holes": {"hole": 10},
    "links": {"link": 6},
    "intermediaries": {"detour": 4},
    "mixed": {"hole": 4, "link": 3, "detour": 2},
}


def weirdnodes(workspace: Workspace, arguments: argparse.Namespace) -> pd.DataFrame:
    """The authors' experiments, loaded and evaluated as a user would."""
    rows = []
    for folder in sorted((arguments.data / "weirdnodes").iterdir()):
        workspace.load(folder / "transfers.csv")
        for method in ("default", "paper"):
            recall = workspace.evaluate_shifts(folder / "truth.csv", k=[TOP], method=method).set_index(["ranking", "k"])
            found = recall.r_star["all", TOP]
            rows.append({"method": method, "kind": folder.name[:-2], "recall": found})
        workspace.unload(int(workspace.imports().id.iloc[-1]))
    return pd.DataFrame(rows).pivot_table("recall", "method", "kind")


def planted(workspace: Workspace, _: argparse.Namespace) -> pd.DataFrame:
    """Recall of changes planted among 500 accounts, while a share (`churn`) of the innocent links changes too."""
    rows = []
    for heavy, churn, kind, seed in product((False, True), (0, 0.05, 0.2), EXPERIMENTS, range(SEEDS)):
        transfers, truth = experiment(EXPERIMENTS[kind], heavy, churn, np.random.default_rng(1_000 + seed))
        for method, top in tops(workspace, Ledger.from_frame(transfers)).items():
            recall = len(truth & {int(node) for node in top.node}) / len(truth)
            rows.append({"churn": churn, "method": method, "kind": kind, "recall": recall})
    return pd.DataFrame(rows).pivot_table("recall", ["churn", "method"], "kind")


def experiment(
    changes: dict[str, int], heavy: bool, churn: float, rng: np.random.Generator, size: int = 500, links: int = 6_000
) -> tuple[pd.DataFrame, set[int]]:
    """Two months of transfers, with even or heavy-tailed degrees and amounts, and the accounts whose role changed."""
    pull = rng.pareto(2, size) + 0.3 if heavy else np.ones(size)
    spread = 1.3 if heavy else 0.7

    def drawn(count: int) -> dict[tuple[int, int], float]:
        ends = rng.choice(size, (count, 2), p=pull / pull.sum()).tolist()
        return {(a, b): money for (a, b), money in zip(ends, rng.lognormal(6.5, spread, count), strict=True) if a != b}

    before, truth = drawn(links), set()
    after = drawn(int(links * churn))
    after |= {link: money * rng.lognormal(0, churn) for link, money in before.items() if rng.random() >= churn}
    added = []
    for kind in (kind for kind, count in changes.items() for _ in range(count)):
        link = a, b = list(after)[rng.integers(len(after))]
        if kind == "link":  # it mushrooms, or fades to a ghost
            after[link] *= rng.choice([rng.uniform(10, 50), rng.uniform(0, 0.2)])
            truth |= {a, b}
        elif kind == "detour":  # it is replaced by intermediaries
            middles = rng.choice(size, rng.integers(3, 7), replace=False).tolist()
            money = after.pop(link) * rng.uniform(1, 10) / len(middles)
            added += [hop for m in middles for hop in ((a, m, money), (m, b, money * rng.uniform(0.95, 1)))]
            truth |= {a, b, *middles}
        else:  # a black hole or a volcano: one side of an account grows, and most of the other goes
            side = rng.integers(2)
            count = max(4, int(sum(ends[side] == a for ends in after) * rng.uniform(0.5, 1.5)))
            after = {ends: money for ends, money in after.items() if ends[1 - side] != a or rng.random() > 0.7}
            for other in rng.choice(size, count).tolist():
                added.append((*((other, a) if side else (a, other)), rng.lognormal(6.5, spread)))
            truth.add(a)
    months = {"2024-01-15": before.items(), "2024-02-15": [*after.items(), *(((a, b), x) for a, b, x in added)]}
    rows = [(*link, day, money) for day, month in months.items() for link, money in month]
    return pd.DataFrame(rows, columns=["sender", "receiver", "timestamp", "amount"]), truth


def tops(workspace: Workspace, ledger: Ledger) -> dict[str, pd.DataFrame]:
    """The top by the default method, by the paper's with every metric kept, and by plain log ratios."""
    db, settings = workspace.db, workspace.settings
    level, chosen = read_level(db, ledger, settings), comparisons(ledger, settings)
    methods = {"default": Options(top=TOP), "paper": Options("paper", top=15, min_stability=-1)}
    found = {name: compute(db, ledger, settings, level, chosen, options).table for name, options in methods.items()}
    study, parts = Study(db, ledger, level, ()), []
    for change in map(study.change, chosen):
        typical = np.median(change.pair.weight[change.pair.weight > 0])
        logs = [np.log(change.values[name] + (1 if "degree" in name else typical)) for name in LOCAL_METRICS]
        score = sum(np.abs(after - before) for before, after in logs)
        periods = {"period": change.comparison.after.label, "period_before": change.comparison.before.label}
        parts.append(pd.DataFrame({"node": level.nodes[change.pair.nodes], "score": score, **periods}))
    found["log ratio"] = pd.concat(parts).sort_values("score", ascending=False)
    return {name: table.head(TOP) for name, table in found.items()}


def top(workspace: Workspace, arguments: argparse.Namespace) -> pd.DataFrame:
    """Of the top 30, how many made one payment in the two months, moved less than a median month, or laundered."""
    tide = pd.read_parquet(arguments.data / "tide/transfers.parquet").query("sender != 'CASH' and receiver != 'CASH'")
    truth = pd.read_csv(arguments.data / "tide/truth.csv", dtype=str).transaction_id
    fincen = pd.read_csv(arguments.data / "fincen/download_transactions_map.csv").dropna(subset="begin_date")
    fincen = fincen.rename(columns={"originator_bank": "sender", "beneficiary_bank": "receiver"})
    ledgers = {
        "Tide": tide.assign(laundering=tide.transaction_id.isin(truth)),
        "FinCEN": fincen.assign(
            timestamp=pd.to_datetime(fincen.begin_date), amount=fincen.amount_transactions, laundering=False
        ),
    }
    rows = []
    for name, transfers in ledgers.items():
        transfers = transfers.query("sender != receiver").assign(month=lambda t: t.timestamp.dt.to_period("M"))
        ends = pd.concat(
            [
                transfers.assign(node=transfers[a], other=transfers[b])
                for a, b in (("sender", "receiver"), ("receiver", "sender"))
            ]
        )
        by_node = ends.groupby("node")
        months = ends.groupby(["node", "month"]).amount.sum()
        for method, table in tops(workspace, Ledger.from_frame(transfers)).items():
            for row in table.itertuples():
                own = by_node.get_group(row.node)
                own = own[own.month.isin([pd.Period(row.period_before), pd.Period(row.period)])]
                facts = {
                    "one payment": len(own) == 1,
                    "below median money": own.amount.sum() < months.median(),
                    "laundering": own.laundering.any(),
                }
                rows.append({"ledger": name, "method": method} | facts)
    return pd.DataFrame(rows).groupby(["ledger", "method"]).sum()


def speed(workspace: Workspace, arguments: argparse.Namespace) -> pd.DataFrame:
    """Seconds on the 46-week islands ledger."""
    made = runpy.run_path(str(arguments.islands))["ledger"](46, 15_600, 0)
    times = pd.to_datetime(made.Date + " " + made.Time, format="%Y-%m-%d %H:%M:%S")
    names = {"Sender_account": "sender", "Receiver_account": "receiver", "Amount": "amount"}
    ledger = Ledger.from_frame(made[list(names)].rename(columns=names).assign(timestamp=times))
    del made
    db, settings = workspace.db, workspace.settings
    earlier = ledger.take(ledger.at < ledger.at[-1] - np.timedelta64(7, "D"))
    steps = {
        "analyse 45 weeks": lambda: analyse(db, earlier, settings),
        "analyse a further week": lambda: analyse(db, ledger, settings),
        "analyse, nothing new": lambda: analyse(db, ledger, settings),
        "list": lambda: stored(db, settings).table,
        "report section": lambda: section(db, settings),
    }
    seconds = {}
    for name, run in steps.items():
        began = perf_counter()
        run()
        seconds[name] = perf_counter() - began
    table = pd.DataFrame({"seconds": seconds})
    return table.assign(share_of_first=table.seconds / table.seconds.iloc[0])


def analyse(db: Database, ledger: Ledger, settings: Settings) -> None:
    staged = stage(db, ledger, settings)
    with db.transaction() as run:
        staged.publish(run)


def main() -> None:
    parts = {part.__name__: part for part in (weirdnodes, planted, top, speed)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="|".join(parts))
    parser.add_argument("--data", type=Path, help="the folder with weirdnodes, tide and fincen")
    parser.add_argument("--islands", type=Path, help="the generator of the islands ledger")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, Workspace(folder) as workspace:
        workspace.session.create()
        try:
            for name in arguments.parts or parts:
                print(f"\n{parts[name].__doc__}\n{parts[name](workspace, arguments).round(2).to_string()}", flush=True)
        finally:
            workspace.stop()


if __name__ == "__main__":
    main()
