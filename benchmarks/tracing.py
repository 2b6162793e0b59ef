"""How far and how fast `trace` goes.

usage: tracing.py reach FOLDER
       tracing.py speed LEDGER_OR_WORKSPACE
       tracing.py hub

`reach` gives the share of each real case's terminal addresses that a rule reaches, beside a plain pro-rata pass. The
folder has LaunderNetEvm41's `cluster_*`, from blocksecteam/MFTracer.
`speed` times traces from random accounts and transfers. A ledger file is loaded first; a workspace is used as it is.
`hub` times traces through an account with a million transfers, from payments into it and backward from payments out.
"""

import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import product
from pathlib import Path
from time import perf_counter

import numpy as np
import pandas as pd
from whole_job import command, generated

from moneytrail import Workspace
from moneytrail.ledger.reading import read_ledger
from moneytrail.ledger.transfers import transfers_at
from moneytrail.tracing.rules import Rule

FIELDS = {"sender": "From", "receiver": "To", "timestamp": "Timestamp", "amount": "Value_in_USD"}
SAMPLES, COMMANDS = 30, 5


@contextmanager
def scratch_workspace() -> Iterator[Workspace]:
    with tempfile.TemporaryDirectory() as folder:
        workspace = Workspace(folder)
        try:
            yield workspace
        finally:
            workspace.stop()


def plain_pass(records: pd.DataFrame, sources: list[str]) -> set[str]:
    """The addresses that get any traced money, in floating point and with no limit."""
    balance: dict[str, float] = defaultdict(float)
    traced: dict[str, float] = defaultdict(float)
    reached = set()
    for row in records.sort_values("Timestamp", kind="stable").itertuples():
        funds = max(balance[row.From], row.Value_in_USD)
        part = traced[row.From] * row.Value_in_USD / funds
        balance[row.From], traced[row.From] = funds - row.Value_in_USD, traced[row.From] - part
        part = row.Value_in_USD if row.From in sources else part
        balance[row.To] += row.Value_in_USD
        traced[row.To] += part
        if part > 0:
            reached.add(row.To)
    return reached


def reach(workspace: Workspace, folder: Path) -> pd.DataFrame:
    rows = []
    for case in sorted(folder.glob("cluster_*")):
        sources, terminals = ((case / f"{name}_addresses.csv").read_text().split() for name in ("source", "terminal"))
        records = pd.read_csv(case / "flow_records.csv")
        workspace.load(records[list(FIELDS.values())], map=FIELDS)
        reached = {"plain pass": plain_pass(records, sources)}
        for name, options in (
            {rule.value: {"rule": rule} for rule in Rule} | {"zero opening": {"zero_opening": True}}
        ).items():
            table = workspace.trace(sources, **options)
            reached[name] = set(table.account[table.received > 0])
        shares = {name: f"{len(found & set(terminals)) / len(set(terminals)):.1%}" for name, found in reached.items()}
        rows.append({"case": case.name, "terminals": len(set(terminals)), **shares})
        workspace.unload(int(workspace.imports()["id"].iloc[-1]))
    return pd.DataFrame(rows)


def speed(workspace: Workspace) -> pd.DataFrame:
    """Starts are the ends of random transfers, so busy accounts come up as often as they do in the ledger."""
    keys = np.random.default_rng(0).choice(read_ledger(workspace.db).key, (4, SAMPLES))
    one, two, three, four = (pd.DataFrame(transfers_at(workspace.db, part.tolist())) for part in keys)
    line = [sys.executable, "-m", "moneytrail", "--workspace", str(workspace.folder), "trace"]
    kinds = {
        "forward from an account": (one.sender, workspace.trace),
        "backward from an account": (two.receiver, lambda start: workspace.trace(start, backward=True)),
        "from a transfer": (three["id"], lambda start: workspace.trace(transfer=start)),
        "the command, with its drawing": (
            four.sender[:COMMANDS],
            lambda start: subprocess.run([*line, start], check=True, capture_output=True),
        ),
    }
    rows = []
    for kind, (starts, trace) in kinds.items():
        seconds, sizes = [], []
        for start in starts:
            began = perf_counter()
            found = trace(start)
            seconds.append(perf_counter() - began)
            sizes.append(len(found) if isinstance(found, pd.DataFrame) else np.nan)
        times = {"median s": np.median(seconds), "slowest s": max(seconds)}
        rows.append({"trace": kind, **times, "median accounts": np.median(sizes), "most accounts": max(sizes)})
    return pd.DataFrame(rows).round(2)


def hub(workspace: Workspace) -> pd.DataFrame:
    ledger = generated("hub", 1_000_000).astype({"sender": str, "receiver": str})
    workspace.load(ledger.assign(transaction_id=[f"T{row}" for row in ledger.index]))
    rows = []
    for rule, backward in product(Rule, (False, True)):
        [row] = ledger[(ledger.sender if backward else ledger.receiver) == "0"].sample(random_state=len(rows)).index
        began = perf_counter()
        found = workspace.trace(transfer=f"T{row}", rule=rule, backward=backward)
        rows.append({"rule": rule, "backward": backward, "accounts": len(found), "s": perf_counter() - began})
    seconds, found = command(workspace.folder, "trace", "--transfer", f"T{ledger.index[ledger.receiver == '0'][0]}")
    return pd.DataFrame(
        [*rows, {"rule": "the command", "backward": False, "accounts": len(found), "s": seconds}]
    ).round(2)


def main(mode: str, given: str = "") -> pd.DataFrame:
    if mode == "speed" and Path(given).is_dir():
        return speed(Workspace(given))
    with scratch_workspace() as workspace:
        if mode == "hub":
            return hub(workspace)
        if mode == "reach":
            return reach(workspace, Path(given))
        workspace.load(given)
        return speed(workspace)


if __name__ == "__main__":
    if (*sys.argv[1:2], len(sys.argv)) not in (("reach", 3), ("speed", 3), ("hub", 2)):
        sys.exit(__doc__)
    print(main(*sys.argv[1:]).to_string(index=False))
