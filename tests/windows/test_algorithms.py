import networkx as nx
import numpy as np
import pandas as pd
import pytest
from ledgers import random_ledger

from moneytrail.database import Database
from moneytrail.errors import ServerError
from moneytrail.ledger.reading import read_ledger
from moneytrail.windows import projection
from moneytrail.windows.algorithms import centralities, hits, louvain, pagerank
from moneytrail.windows.calendar import spans
from moneytrail.windows.graph import Graph
from moneytrail.windows.projection import project_graph, project_window


def graph_of(edges, values=None):
    sender, receiver = np.array(edges, np.int64).reshape(-1, 2).T
    return Graph.of(sender, receiver, np.ones(len(sender)) if values is None else np.array(values, float))


def random_graph(seed, nodes, edges):
    dice = np.random.default_rng(seed)
    values = dice.lognormal(5, 2, edges) * (dice.random(edges) > 0.1)  # some accounts send nothing but zeros
    return graph_of(dice.integers(0, nodes, (edges, 2)), values)


def in_networkx(graph):
    plain = nx.DiGraph()
    plain.add_nodes_from(range(len(graph)))
    plain.add_weighted_edges_from(zip(graph.source.tolist(), graph.target.tolist(), graph.weight, strict=True), "value")
    return plain


def projections(db):
    return db.query("CALL gds.graph.list() YIELD graphName RETURN graphName").graphName.tolist()


def on(db, graph, algorithm):
    with project_graph(db, graph) as projected:
        return algorithm(projected)


def test_a_window_is_projected_from_the_stored_transfers_in_any_order(workspace):
    rows = random_ledger(weeks=2, accounts=40, rows_a_week=400)
    rows = pd.concat([rows, rows[:30].assign(sender="CASH")]).sample(frac=1, random_state=0)
    workspace.load(rows.assign(timestamp=rows.timestamp.dt.floor("D")))
    ledger = read_ledger(workspace.db)
    week = spans(ledger.at, "week")[0]
    transfers = ledger.between(week.start, week.end)
    expected = Graph.of_accounts(transfers)
    with project_window(workspace.db, week, transfers) as projected:
        for algorithm in (louvain, pagerank):  # to the last digit, as a cluster's worker must
            assert (algorithm(projected) == on(workspace.db, expected, algorithm)).all()
    assert "CASH" not in set(ledger.accounts.id[expected.nodes])


@pytest.mark.parametrize(("nodes", "edges"), [(12, 40), (300, 900), (4000, 3000)])
def test_centralities_equal_networkx(db, nodes, edges):
    graph = random_graph(nodes, nodes, edges)
    found, plain = on(db, graph, centralities), in_networkx(graph)
    hubs, authorities = nx.hits(plain)
    assert found.hub == pytest.approx(list(hubs.values()), abs=1e-3)
    assert found.authority == pytest.approx(list(authorities.values()), abs=1e-3)
    expected = nx.pagerank(plain, weight="value", tol=1e-14, max_iter=1000)
    assert found.pagerank == pytest.approx(list(expected.values()), rel=1e-5)
    assert projections(db) == []


def test_hits_tells_nearly_equal_stars_apart_and_shares_between_equal_ones(db):
    stars = {0: 600, 1000: 600, 2000: 599}
    graph = graph_of([(centre, centre + 1 + leaf) for centre, leaves in stars.items() for leaf in range(leaves)])
    hub, _ = on(db, graph, hits)
    assert dict(zip(graph.nodes[hub > 0], hub[hub > 0], strict=True)) == pytest.approx({0: 0.5, 1000: 0.5})


def test_louvain_is_as_good_as_networkx_and_ignores_row_order_and_values(db):
    plain = nx.random_partition_graph([25] * 12, 0.2, 0.004, seed=1)
    edges = np.random.default_rng(0).permutation(list(plain.edges))
    graph = graph_of(edges)
    found = on(db, graph, louvain)
    groups = [set(graph.nodes[found == label].tolist()) for label in set(found)]
    plain = plain.subgraph(graph.nodes.tolist())
    best = nx.community.modularity(plain, nx.community.louvain_communities(plain, seed=0))
    assert nx.community.modularity(plain, groups) > best - 0.02
    assert (on(db, graph_of(edges[::-1], np.arange(len(edges))), louvain) == found).all()


def test_a_projection_is_dropped_when_its_block_fails(db):
    with pytest.raises(ZeroDivisionError), project_graph(db, graph_of([(0, 1)])):
        _ = 1 / len(projections(db)[1:])
    assert projections(db) == []


def test_a_graph_too_large_for_the_heap_is_refused_beforehand(db, monkeypatch):
    monkeypatch.setattr(projection, "BYTES_AN_EDGE", 2**40)
    with pytest.raises(ServerError, match="memory_gb"):
        on(db, graph_of([(0, 1)]), louvain)


def test_the_clients_errors_are_ours(db):
    stranger = Database(db.uri, db.user, "not the password")
    with pytest.raises(ServerError, match="did not accept"):
        on(stranger, graph_of([(0, 1)]), louvain)
    stranger.close()
