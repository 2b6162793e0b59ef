"""The paper's steps 5 to 7: each metric's top gainers and losers, and the stratified list made of them."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from moneytrail.runtime.arrays import Floats, Ints, Mask
from moneytrail.shifts.rankings import Ranking

DETECTORS = {"svm": "One-Class SVM", "forest": "Isolation Forest", "envelope": "Elliptic Envelope"}
OUTLIER_SHARE = 0.1
FITTED_POINTS = 500
JUDGED_POINTS = 2_000  # each way; a detector's verdict on smaller residuals could hardly reach the top

Movers = tuple[Ints, Ints]  # gainers and losers, each from the largest residual down


@dataclass(frozen=True)
class Entry:
    """A node of the stratified list."""

    node: int
    metric: str  # the one in which it stands highest
    positions: dict[str, int]  # in each metric's list that holds it


def movers(ranking: Ranking, eligible: Mask, moved: Floats, top: int, detector: str | None = None) -> Movers:
    """The eligible nodes that gained and lost most places. Of equal residuals, that with more money `moved` leads."""
    residual, lists = ranking.residual, []
    for places in (residual, -residual):
        nodes = np.flatnonzero(eligible & (places > 0))
        lists.append(nodes[leading(places[nodes], moved[nodes], top + (JUDGED_POINTS if detector else 0))])
    gainers, losers = lists
    if detector and len(both := np.concatenate(lists)):
        odd = _outliers(ranking.ranks, both, detector)
        gainers, losers = gainers[odd[: len(gainers)]], losers[odd[len(gainers) :]]
    return gainers[:top], losers[:top]


def leading(first: Floats | Ints, second: Floats, count: int) -> Ints:
    """The places of the `count` largest values of `first`, from the largest down. `second` breaks ties."""
    places = np.arange(len(first))
    if len(first) > count:
        places = places[first >= np.partition(first, -count)[-count]]
    return places[np.lexsort((-second[places], -first[places]))[:count]]


def stratified(
    lists: Mapping[str, Movers], rankings: Mapping[str, Ranking], risk: Floats, moved: Floats
) -> list[Entry]:
    """All first places, then all second places, and so on, each node once.

    A metric's list has its gainers and losers by the size of their residuals. Within a stratum, the larger change in
    money exchanged with high-risk countries (`risk`) leads, then the larger residual, then the more money `moved`.
    """
    places = []
    for metric, both in lists.items():
        nodes = np.concatenate(both)
        size = np.abs(np.subtract(*rankings[metric].ranks[:, nodes]))
        for position, row in enumerate(leading(size, moved[nodes], len(nodes)), 1):
            node = int(nodes[row])
            places.append((position, -abs(risk[node]), -size[row], -moved[node], metric, node))
    entries: dict[int, Entry] = {}
    for position, *_, metric, node in sorted(places, key=lambda place: place[:4]):
        entries.setdefault(node, Entry(node, metric, {})).positions[metric] = position
    return list(entries.values())


def even_sample(ranks: Ints, count: int) -> Ints:
    """At most `count` points of a ranking-evolution chart, chosen by their ranks alone."""
    points = np.sort(ranks[0].astype(np.int64) << 32 | ranks[1])
    if len(points) > count:
        points = points[np.sort(np.random.default_rng(0).choice(len(points), count, replace=False))]
    return np.column_stack([points >> 32, points & 0xFFFFFFFF])


def _outliers(ranks: Ints, nodes: Ints, detector: str) -> Mask:
    """Which of the nodes a detector, fitted to the ranking-evolution chart, finds odd."""
    from sklearn.covariance import EllipticEnvelope
    from sklearn.ensemble import IsolationForest
    from sklearn.svm import OneClassSVM

    size = ranks.shape[1]
    if size * OUTLIER_SHARE < 1:  # too few to tell the usual from the odd
        return np.ones(len(nodes), bool)
    model = {
        "svm": OneClassSVM(nu=OUTLIER_SHARE),
        "forest": IsolationForest(n_estimators=50, contamination=OUTLIER_SHARE, random_state=0),
        "envelope": EllipticEnvelope(contamination=OUTLIER_SHARE, random_state=0),
    }[detector]
    sample = even_sample(ranks, FITTED_POINTS) / size
    # Tied points, and those on the bisector, would make the envelope's covariance singular.
    model.fit(sample + np.random.default_rng(0).uniform(-0.002, 0.002, sample.shape))
    return np.asarray(model.predict(ranks[:, nodes].T / size) < 0)
