"""The whole job, from a file to the report, each time in a new workspace whose server has yet to start.

usage: whole_job.py papers LEDGER.csv SCRIPT   against the papers' pipeline; then a rerun, and the listings
       whole_job.py daily LEDGER.csv           each of three days added to 12 weeks and to 40, against the first runs
       whole_job.py scale LEDGER.csv [MODEL]   nine copies of it, each among accounts of its own; with a learnt.json
       whole_job.py demo                       against a bare server's first answer
       whole_job.py files FILE [OPTION...]     any ledger, with the options of `run`
       whole_job.py kinds [KIND...]            giant (one component), hub, and tiny (400 windows); each small and large

LEDGER.csv has the columns of SAML-D (Oztas and others, 2023), which is on Kaggle. `python SCRIPT LEDGER.csv WEEKS` runs
the pipeline to compare with on so many weeks, and prints its seconds a week.
"""

import json
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from datetime import timedelta
from pathlib import Path
from threading import Event, Thread
from time import perf_counter

import duckdb
import numpy as np
import pandas as pd
import psutil

from moneytrail import Workspace
from moneytrail.database import Database
from moneytrail.database.server.backup import SERVER
from moneytrail.database.server.home import USER
from moneytrail.database.server.local import LocalServer
from moneytrail.queue.inputs import MODEL_FILE


def command(workspace: Path, *arguments: object, quiet: bool = True) -> tuple[float, list[dict]]:
    """The seconds that a command takes, and the rows that it prints."""
    line = [sys.executable, "-m", "moneytrail", *map(str, arguments), "--workspace", str(workspace), "--format", "json"]
    began = perf_counter()
    done = subprocess.run(line, stdout=subprocess.PIPE, stderr=subprocess.PIPE if quiet else None, text=True)
    seconds = perf_counter() - began
    if done.returncode:
        sys.exit(f"{arguments[0]} failed. {done.stderr or ''}")
    return seconds, json.loads(done.stdout)


@contextmanager
def new_workspace() -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as scratch:
        try:
            yield Path(scratch).resolve() / "workspace"
        finally:
            Workspace(Path(scratch) / "workspace").stop()


def watched_run(workspace: Path, *arguments: object) -> tuple[float, dict]:
    """Run, and print the time and the peak of the resident memory of the command and of Neo4j together."""
    peak, done = 0, Event()

    def watch() -> None:
        nonlocal peak
        while not done.wait(0.5):
            used = 0
            for process in psutil.process_iter():
                with suppress(psutil.Error):
                    if any(str(workspace) in part for part in process.cmdline()):
                        used += process.memory_info().rss
            peak = max(peak, used)

    Thread(target=watch, daemon=True).start()
    seconds, [summary] = command(workspace, "run", *arguments, quiet=False)
    done.set()
    print(
        f"run: {seconds:.1f} s for {summary['transfers']:,} transfers in {summary['windows']} windows "
        f"({1e6 * seconds / summary['transfers']:.1f} µs each), peak {peak / 1e9:.1f} GB",
        flush=True,
    )
    return seconds, summary


def time_commands(workspace: Path) -> None:
    """The better of two tries each."""
    [community] = command(workspace, "communities", "--limit", 1)[1]
    alerts = command(workspace, "alerts", "--limit", 1)[1]
    lines = [[name] for name in ("run", "status", "communities", "shifts", "alerts", "accounts", "transfers")]
    account = community["lead"] or command(workspace, "accounts", "--limit", 1)[1][0]["account"]
    lines += [["show", community["id"]], ["show", account], ["trace", account]]
    for alert in alerts:
        lines += [["show", alert["id"]], ["decide", alert["id"], "dismissed", "--note", "timing"]]
    for line in lines:
        print(f"{' '.join(line[:2])}: {min(command(workspace, *line)[0] for _ in range(2)):.2f} s", flush=True)


def papers(ledger: str, script: str) -> None:
    with new_workspace() as workspace:
        ours, summary = watched_run(workspace, ledger)
        time_commands(workspace)
        print(f"run with the same file: {min(command(workspace, 'run', ledger)[0] for _ in range(2)):.2f} s")
    line = [sys.executable, script, ledger, "2"]
    theirs = float(subprocess.run(line, stdout=subprocess.PIPE, check=True).stdout) * summary["windows"]
    print(f"as published: {theirs:.0f} s, from two weeks. The run is {theirs / ours:.1f} times as fast.")


def daily(ledger: str) -> None:
    rows, days = duckdb.read_csv(ledger, all_varchar=True), []
    [(start,)] = rows.aggregate("""min("Date")::DATE""").fetchall()
    for weeks in (12, 40):
        with new_workspace() as workspace:
            seconds, day = [], start + timedelta(weeks=weeks)
            for chosen in (f"< '{day}'", *(f"= '{day + timedelta(days=later)}'" for later in range(3))):
                rows.filter(f'"Date" {chosen}').write_csv(str(file := workspace.parent / f"{len(seconds)}.csv"))
                seconds.append(watched_run(workspace, file)[0])
        days.append(np.array(seconds[1:]))
        print(f"After {weeks} weeks, the days take {(days[-1] / seconds[0]).round(3)} of the first run.", flush=True)
    print(f"After 40 weeks, they take {(days[1] / days[0]).round(2)} times what they take after 12.")


def demo() -> None:
    with new_workspace() as workspace:
        server, began = LocalServer(workspace / SERVER), perf_counter()
        workspace.mkdir()
        with closing(Database(server.start().uri, USER, server.password)) as db:
            db.read("database/gds_version")
        bare = perf_counter() - began
    with new_workspace() as workspace:
        whole, _ = command(workspace, "demo")
    print(f"The demo takes {whole:.1f} s, {whole / bare:.1f} times a new server's {bare:.1f} s to its first answer.")


def copies(ledger: str, count: int, target: Path) -> None:
    rows = duckdb.read_csv(ledger, all_varchar=True).select(f"*, unnest(range({count})) AS copy")
    apart = ", ".join(f"copy || {side}_account AS {side}_account" for side in ("Sender", "Receiver"))
    rows.select(f"* EXCLUDE (copy) REPLACE ({apart})").write_csv(str(target))


def scale(ledger: str, model: str | None = None) -> None:
    with new_workspace() as workspace:
        copies(ledger, 9, large := workspace.parent / "large.csv")
        if model:
            (workspace / MODEL_FILE).parent.mkdir(parents=True)
            shutil.copy(model, workspace / MODEL_FILE)
        watched_run(workspace, large)
        time_commands(workspace)


def files(*arguments: str) -> None:
    with new_workspace() as workspace:
        watched_run(workspace, *arguments)


def generated(kind: str, rows: int) -> pd.DataFrame:
    dice = np.random.default_rng(0)
    accounts, weeks = max(rows // 10, 50), 400 if kind == "tiny" else 8
    sender, receiver = dice.integers(0, accounts, (2, rows))
    if kind == "hub":
        sender, receiver = np.where(dice.random(rows) < 0.5, [sender + 1, sender * 0], [sender * 0, receiver + 1])
    elif kind == "giant":
        receiver = (accounts * dice.random(rows) ** 3).astype(int)
    at = pd.Timestamp("2015-01-05") + pd.to_timedelta(dice.integers(0, weeks * 604_800, rows), "s")
    amount = dice.lognormal(6, 1.2, rows).round(2)
    return pd.DataFrame({"sender": sender, "receiver": receiver, "timestamp": at, "amount": amount})


def kinds(*chosen: str) -> None:
    for kind in chosen or ("giant", "hub", "tiny"):
        for rows in (4_000, large := 40_000 if kind == "tiny" else 1_000_000):
            with new_workspace() as by_command, new_workspace() as by_python:
                generated(kind, rows).to_csv(file := by_command.parent / "ledger.csv", index=False)
                seconds, _ = command(by_command, "run", file)
                if rows == large:
                    time_commands(by_command)
                Workspace(by_command).stop()
                with Workspace(by_python) as workspace:
                    in_python = workspace.run(file).seconds[0]
                print(f"{kind}, {rows:,} rows: command {seconds:.1f} s, Python {in_python:.1f} s", flush=True)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (papers, daily, scale, demo, files, kinds)}
    if len(sys.argv) < 2 or sys.argv[1] not in parts:
        sys.exit(__doc__)
    parts[sys.argv[1]](*sys.argv[2:])
