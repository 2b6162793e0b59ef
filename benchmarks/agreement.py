"""Whether every stored community has the indicators and the label that the tests' brute force on NetworkX gives it.

usage: agreement.py WORKSPACE
"""

import runpy
import sys
from pathlib import Path

import networkx as nx

from moneytrail import Workspace
from moneytrail.ledger.reading import read_ledger

if __name__ == "__main__":
    reference = runpy.run_path(str(Path(__file__).parents[1] / "tests/plain_indicators.py"))
    with Workspace(sys.argv[1]) as workspace:
        ledger, communities = read_ledger(workspace.db), workspace.communities()
    ids, pseudo = ledger.accounts.id.to_numpy(), ledger.accounts.id[ledger.accounts.pseudo]
    largest_gap, other_labels = 0.0, 0
    for span, rows in communities.groupby(["window_start", "window_end"]):
        window = ledger.between(*span)
        graph = nx.DiGraph(
            pair for pair in zip(ids[window.sender], ids[window.receiver], strict=True) if len({*pair}) > 1
        )
        graph.remove_nodes_from(pseudo)
        largest = [max(degree for _, degree in degrees) for degrees in (graph.in_degree, graph.out_degree)]
        for row in rows.to_dict("records"):
            inside = graph.subgraph(row["accounts"]).copy()
            values = reference["of_community"](inside, *largest)
            largest_gap = max(largest_gap, *(abs(row[name] - value) for name, value in values.items()))
            label = row["pattern"] if isinstance(row["pattern"], str) else None
            other_labels += label != reference["label"](values)
    print(f"{len(communities):,} communities: largest difference {largest_gap:.1e}, {other_labels} other labels")
