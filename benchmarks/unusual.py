"""How many known schemes are a community of their own, and how many of those get the right label.

usage: unusual.py WORKSPACE TRUTH.csv     a workspace that was run, and rows of transaction_id, scheme and typology
"""

import sys

import pandas as pd

from moneytrail import Workspace
from moneytrail.patterns.shapes import SMALLEST_COMMUNITY

RIGHT = {
    "fan_in": "collector",
    "fan_out": "sink",
    "scatter_gather": "scatter_gather",
    "gather_scatter": "gather_scatter",
}
ENDS = """MATCH (a)-[t:TRANSFER]->(b) WHERE t.id IN $ids UNWIND [a, b] AS account
          WITH t, account WHERE account.pseudo IS NULL RETURN t.id AS transaction_id, account.id AS account"""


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


if __name__ == "__main__":
    truth = pd.read_csv(sys.argv[2], dtype=str)[["transaction_id", "scheme", "typology"]]
    truth["typology"] = truth.typology.str.replace("-", "_")
    with Workspace(sys.argv[1]) as workspace:
        ends = workspace.query(ENDS, {"ids": truth.transaction_id.tolist()})
        schemes = truth.merge(ends).drop_duplicates(["scheme", "account"])
        rows = {flows: measure(workspace.communities(flows=flows), schemes) for flows in ("all", "unusual")}
    print(pd.DataFrame(rows).round(2).to_string())
