"""Processor time of the flow signals: against IBM's Graph Feature Preprocessor, by ledger size, and on a hub.

    python benchmarks/detection_speed.py FOLDER [snapml] [growth] [day] [hub]

FOLDER is that of detection.py.

`snapml` is proprietary and no dependency: install it yourself. It gets 14-day windows, one thread, and batches of
128 transfers. Both sides start from arrays in memory, with code that is already compiled.
"""

import argparse
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
from detection_ledgers import Labelled, simulated

from moneytrail.flows import detect, features
from moneytrail.ledger import Ledger
from moneytrail.settings import Settings

WINDOW, BATCH = 14 * 86_400, 128
PATIENCE = 60  # seconds after which snapml is stopped


def seconds(work: Callable[[Ledger], object], ledger: Ledger) -> float:
    work(ledger.take(slice(20_000)))
    began = time.process_time()
    work(ledger)
    return time.process_time() - began


def signals(ledger: Ledger) -> None:
    features(ledger, Settings())


def findings(ledger: Ledger) -> None:
    detect(ledger, Settings())


def preprocessor(ledger: Ledger) -> tuple[float, float]:
    """Its seconds, and the share of the ledger that it got through before it was stopped."""
    from snapml import GraphFeaturePreprocessor

    patterns = ("fan", "degree", "scatter-gather", "temp-cycle", "lc-cycle", "vertex_stats")
    graph = GraphFeaturePreprocessor()
    graph.set_params(
        {"num_threads": 1, "time_window": WINDOW, "vertex_stats_cols": [4], "lc-cycle_len": 10}
        | dict.fromkeys(patterns, True)
        | {f"{pattern}_tw": WINDOW for pattern in patterns}
    )
    # Each cash transfer gets a counterparty of its own, or the search for cycles through CASH does not end.
    number, cash = np.arange(len(ledger)), ledger.accounts.pseudo.to_numpy()
    ends = (np.where(cash[end], len(cash) + number, end) for end in (ledger.sender, ledger.receiver))
    edges = np.column_stack([number, *ends, (ledger.at - ledger.at[0]) / np.timedelta64(1, "s"), ledger.value])
    began = time.process_time()
    for start in range(0, len(edges), BATCH):
        graph.transform(edges[start : start + BATCH])
        if (spent := time.process_time() - began) > PATIENCE:
            break
    return spent, min((start + BATCH) / len(edges), 1)


def against_snapml(data: Path) -> None:
    for name in ("amlgentex", "tide"):
        ledger = Labelled.of(simulated(data / name)).ledger
        ours, whole, (theirs, done) = seconds(signals, ledger), seconds(findings, ledger), preprocessor(ledger)
        print(
            f"{name}: signals {ours:.1f} s ({whole:.1f} s with findings), snapml {theirs:.1f} s for {done:.0%} "
            f"of the rows: at least {theirs / ours:.1f} times as fast",
            flush=True,
        )


def growth(data: Path) -> None:
    """Copies of AMLGentex side by side, each with accounts of its own."""
    rows = simulated(data / "amlgentex")
    for copies in (1, 2, 4):
        parts = [rows.assign(sender=f"{n}-" + rows.sender, receiver=f"{n}-" + rows.receiver) for n in range(copies)]
        ledger = Ledger.from_frame(pd.concat(parts, ignore_index=True))
        print(f"{len(ledger):,} transfers: {seconds(findings, ledger) / len(ledger) * 1e6:.2f} s a million", flush=True)


def last_day(data: Path) -> None:
    """A year of Tide at once, and then only its last day with the history of the day before."""
    ledger = Labelled.of(simulated(data / "tide")).ledger
    whole = seconds(findings, ledger)
    history = detect(ledger.take(ledger.at < ledger.at[-1] - np.timedelta64(1, "D")), Settings()).history
    recent = ledger.take(ledger.at >= np.datetime64(history.reads_from.replace(tzinfo=None)))
    began = time.process_time()
    detect(recent, Settings(), history)
    print(
        f"Tide: {whole:.1f} s for all; {time.process_time() - began:.1f} s for one more day, from "
        f"{len(recent) / len(ledger):.0%} of the rows and {len(history.to_bytes()) / 1e6:.0f} MB of history"
    )


def hub(_: Path) -> None:
    """One account is at one end of every transfer, as an exchange is."""
    random, count = np.random.default_rng(0), 1_000_000
    other, inward = random.integers(1, count, count), random.random(count) < 0.5
    timestamp = pd.to_datetime(random.integers(0, 90 * 86_400, count), unit="s")
    rows = {"sender": other * inward, "receiver": other * ~inward, "amount": random.lognormal(6, 1, count)}
    ledger = Ledger.from_frame(pd.DataFrame(rows).assign(timestamp=timestamp))
    print(f"a hub with {count:,} transfers: {seconds(findings, ledger):.1f} s")


if __name__ == "__main__":
    parts = {"snapml": against_snapml, "growth": growth, "day": last_day, "hub": hub}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, help="holds amlgentex/ and tide/")
    parser.add_argument("parts", nargs="*", default=["growth", "day", "hub"], help=", ".join(parts))
    arguments = parser.parse_args()
    for part in arguments.parts:
        parts[part](arguments.data)
