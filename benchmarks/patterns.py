"""The graph autoencoders: accuracy on planted patterns, and the speed of scoring and training.

usage: patterns.py [accuracy] [strangers] [large] [train] [--ledger FILE]

With no name, all but `train` run. That takes minutes, on a simulated bank or on the ledger given.
"""

import argparse
import resource
import tempfile
from pathlib import Path
from time import perf_counter

import networkx as nx
import numpy as np
import pandas as pd
from planted_patterns import STRANGERS, pattern, shape_of, with_strays

from moneytrail import Workspace
from moneytrail.patterns.autoencoders.samples import Samples
from moneytrail.patterns.autoencoders.scoring import SHIPPED, UNFAMILIAR, Scorer
from moneytrail.patterns.autoencoders.union import Union
from moneytrail.patterns.rebuild import shipped_examples
from moneytrail.patterns.shapes import PATTERNS
from moneytrail.simulation import simulate

EACH = 200
# The share of stray edges, and the number of other accounts that trade among themselves and supply the outsiders.
# With none, each outsider is new. With few, outsiders link the patterns, and Louvain puts several in one community.
CONDITIONS = [(0.0, 0), (0.2, 0), (0.4, 0), (0.2, 60_000), (0.2, 6_000)]


def accuracy(workspace, _):
    """Through `run`, a week for each condition. A planted pattern's label is that of most of its accounts."""
    rng, rows, plants = np.random.default_rng(1), [], []
    for week, (strays, traffic) in enumerate(CONDITIONS):
        day = pd.Timestamp("2024-01-01") + pd.Timedelta(weeks=week)
        rows += [(f"b{a}", f"b{b}", day) for a, b in rng.integers(0, traffic or 1, (traffic // 4, 2))]
        for name in PATTERNS * EACH:
            graph = with_strays(pattern(name, rng), rng, strays)
            ids = {node: f"{len(plants)}-{node}" for node in graph if not node.startswith("outsider")}
            members = list(ids.values())
            for node in [node for node in graph if node not in ids]:
                ids[node] = f"b{rng.integers(traffic)}" if traffic else f"{len(plants)}-{node}"
            rows += [(ids[a], ids[b], day) for a, b in graph.edges]
            plants.append((strays, traffic, name, members, shape_of(graph)))
    workspace.run(pd.DataFrame(rows, columns=["sender", "receiver", "timestamp"]).assign(amount=100))
    plants = pd.DataFrame(plants, columns=["strays", "traffic", "truth", "accounts", "shape"])
    found = workspace.communities(limit=0)[["id", "accounts", "pattern", "gae_pattern"]]
    held = plants.accounts.explode().reset_index().merge(found.explode("accounts"), on="accounts")
    home = held.groupby("index").id.agg(lambda ids: ids.mode()[0])
    plants = plants.assign(id=home).merge(found.drop(columns="accounts"), how="left", on="id")
    plants["alone"] = ~plants.id.duplicated(keep=False)
    seen = shipped_examples().samples.union.fingerprints()
    plants["unseen"] = ~np.isin(Union.of(list(plants["shape"])).fingerprints(), seen)

    def balanced(some, column):
        return (some[column] == some.truth).groupby(some.truth).mean().mean()

    def marks(some):
        return pd.Series(
            {
                "indicators": balanced(some, "pattern"),
                "autoencoders": balanced(some, "gae_pattern"),
                "unseen_shapes": some.unseen.sum(),
                "indicators_unseen": balanced(some[some.unseen], "pattern"),
                "autoencoders_unseen": balanced(some[some.unseen], "gae_pattern"),
                "alone_in_community": some.alone.mean(),
                "autoencoders_alone": balanced(some[some.alone], "gae_pattern"),
                "called_unfamiliar": (some.gae_pattern == UNFAMILIAR).mean(),
            }
        )

    noisy = plants[(plants.strays == 0.2) & (plants.traffic == 0)]
    errors = pd.DataFrame(
        Scorer(SHIPPED.parent).autoencoders.errors(Samples.of(list(noisy["shape"]))), columns=PATTERNS
    )
    print(
        "Mean calibrated error, a row a model:", errors.groupby(noisy.truth.to_numpy(), sort=False).mean().T, sep="\n"
    )
    return plants.groupby(["traffic", "strays"]).apply(marks)


def strangers(*_):
    """The share of shapes that are no pattern which are marked unfamiliar."""
    rng, scorer = np.random.default_rng(2), Scorer(SHIPPED.parent)
    rows = [
        (family, strays, scorer.score([shape_of(with_strays(make(size, rng), rng, strays))])[0].pattern == UNFAMILIAR)
        for family, make in STRANGERS.items()
        for size in range(6, 40)
        for strays in (0, 0.2)
    ]
    return pd.DataFrame(rows, columns=["family", "strays", "marked"]).pivot_table("marked", "family", "strays")


def large(*_):
    """One community of about 100,000 accounts at a time. Memory is the process's peak, with torch in it."""
    rng, scorer, rows = np.random.default_rng(3), Scorer(SHIPPED.parent), []
    scorer.score([shape_of(pattern("sink", rng))])
    fans = dict.fromkeys(PATTERNS, 90_000) | {"branching": 30_000, "gather_scatter": 45_000}
    for name, fan in [*fans.items(), ("random", 0)]:
        if fan:
            shape = shape_of(with_strays(pattern(name, rng, fan, fan), rng))
        else:
            shape = shape_of(nx.gnm_random_graph(100_000, 400_000, seed=0, directed=True))
        seconds, [score] = timed(scorer.score, [shape])
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
        rows.append((name, shape.size, len(shape.source), score.pattern, seconds, peak))
    return pd.DataFrame(rows, columns=["planted", "accounts", "edges", "label", "seconds", "peak_mb"])


def train(workspace, arguments):
    """All of `moneytrail train`, in a workspace of its own."""
    with Workspace(workspace.folder / "train") as own:
        try:
            own.load(arguments.ledger or simulate(seed=1).transfers)
            seconds, table = timed(own.train)
        finally:
            own.stop()
    print(pd.DataFrame(table.attrs["sets"]), *table.attrs["findings"], f"{seconds:.0f} seconds", sep="\n")
    return table


def timed(work, *arguments):
    began = perf_counter()
    result = work(*arguments)
    return perf_counter() - began, result


def main():
    parts = {part.__name__: part for part in (large, strangers, accuracy, train)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("parts", nargs="*", metavar="PART")
    parser.add_argument("--ledger", type=Path)
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - set(parts):
        parser.error(f"there is no part {unknown.pop()}")
    pd.options.display.width = 200
    pd.options.display.max_columns = None
    pd.options.display.precision = 3
    with tempfile.TemporaryDirectory() as folder, Workspace(folder) as workspace:
        workspace.session.create()
        try:
            for name in arguments.parts or list(parts)[:-1]:
                print(f"\n{name}: {parts[name].__doc__}", flush=True)
                print(parts[name](workspace, arguments), flush=True)
        finally:
            workspace.stop()


if __name__ == "__main__":
    main()
