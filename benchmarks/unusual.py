"""How many known schemes are a community of their own, and how many of those get the right label.

usage: unusual.py WORKSPACE TRUTH.csv     a workspace that was run, and rows of transaction_id, scheme and typology
"""

import sys

import numpy as np
import pandas as pd

from moneytrail import Workspace
from moneytrail.patterns.autoencoders.scoring import SHIPPED, Scorer
from moneytrail.patterns.indicators import indicators_of_shapes
from moneytrail.patterns.shapes import PATTERNS, SMALLEST_COMMUNITY, Shape

RIGHT = {
    "fan_in": "collector",
    "fan_out": "sink",
    "scatter_gather": "scatter_gather",
    "gather_scatter": "gather_scatter",
}
ENDS = """MATCH (a)-[t:TRANSFER]->(b) WHERE t.id IN $ids
          RETURN t.id AS transaction_id, CASE WHEN a.pseudo IS NULL THEN a.id END AS payer,
                 CASE WHEN b.pseudo IS NULL THEN b.id END AS payee"""


def measure(communities: pd.DataFrame, schemes: pd.DataFrame) -> dict[str, float]:
    """A scheme is a community of its own where their accounts have a Jaccard index of 0.5 or more."""
    members = communities[["id", "size", "accounts"]].explode("accounts").rename(columns={"accounts": "account"})
    shared = schemes.merge(members).value_counts(["scheme", "typology", "id", "size"]).reset_index()
    shared["jaccard"] = shared["count"] / (
        shared["size"] + shared.scheme.map(schemes.scheme.value_counts()) - shared["count"]
    )
    own = shared.sort_values(["jaccard", "id"]).drop_duplicates("scheme", keep="last").query("jaccard >= 0.5")
    named = own[own.typology.isin(RIGHT)].merge(communities[["id", "pattern", "gae_pattern"]])
    large = schemes.scheme.value_counts().loc[lambda accounts: accounts >= SMALLEST_COMMUNITY].index
    return {
        "communities": len(communities),
        "own community": len(own) / schemes.scheme.nunique(),
        "of those large enough": large.isin(own.scheme).mean(),
        "with a known label": len(named),
        "indicators right": named.pattern.eq(named.typology.map(RIGHT)).mean(),
        "autoencoders right": named.gae_pattern.eq(named.typology.map(RIGHT)).mean(),
    }


def ceiling(workspace: Workspace, transfers: pd.DataFrame) -> dict[str, float]:
    """The labels of the schemes' own graphs, as if each had been isolated perfectly."""
    shapes, right = [], []
    for (_, typology), own in transfers[transfers.typology.isin(RIGHT)].groupby(["scheme", "typology"]):
        ends, accounts = pd.factorize(own[["payer", "payee"]].drop_duplicates().to_numpy().ravel())
        shapes.append(Shape(len(accounts), *ends.astype(np.int32).reshape(-1, 2).T))
        right.append(RIGHT[typology])
    labels = np.array([*PATTERNS, None])[indicators_of_shapes(workspace.db, shapes).label]
    return {
        "with a known label": len(right),
        "indicators right": np.mean(labels == right),
        "autoencoders right": np.mean(
            [score.pattern for score in Scorer(SHIPPED.parent).score(shapes)] == np.array(right)
        ),
    }


if __name__ == "__main__":
    truth = pd.read_csv(sys.argv[2], dtype=str)[["transaction_id", "scheme", "typology"]]
    truth["typology"] = truth.typology.str.replace("-", "_")
    with Workspace(sys.argv[1]) as workspace:
        transfers = truth.merge(workspace.query(ENDS, {"ids": truth.transaction_id.tolist()}))
        schemes = transfers.melt(["scheme", "typology"], ["payer", "payee"], value_name="account").dropna()
        schemes = schemes.drop_duplicates(["scheme", "account"])
        rows = {flows: measure(workspace.communities(flows=flows), schemes) for flows in ("all", "unusual")}
        rows["the schemes alone"] = ceiling(workspace, transfers.dropna(subset=["payer", "payee"]))
    print(pd.DataFrame(rows).round(2).to_string())
