"""Whether the two papers' results would improve the accounts' ranking if they were added to the risk.

usage: gains.py WORKSPACE TRUTH.csv     a workspace that was run, and rows of transaction_id, or of account

Each becomes a share from 0 to 1, and is joined with the risk by a noisy-or at several weights. Weight 0 is the product.
"""

import sys

import pandas as pd
from sklearn.metrics import average_precision_score

from moneytrail import Workspace
from moneytrail.patterns.records import LAYERED

WEIGHTS = (0, 0.03, 0.1, 0.3, 1)
PARTIES = "MATCH (account)-[t:TRANSFER]-() WHERE t.id IN $ids RETURN DISTINCT account.id AS account"


def candidates(workspace: Workspace) -> dict[str, pd.Series]:
    shift = workspace.shifts().groupby("node").score.max()
    found = {"shifts": shift / (shift + shift.median())}
    for flows in ("all", "unusual"):
        communities = workspace.communities(flows=flows)
        layered = communities[communities.pattern.isin(LAYERED) & communities.pattern.eq(communities.gae_pattern)]
        found[f"layered communities of {flows} flows"] = pd.Series(1.0, layered.accounts.explode().unique())
    return found | {"any community of unusual flows": pd.Series(1.0, communities.accounts.explode().unique())}


if __name__ == "__main__":
    truth = pd.read_csv(sys.argv[2], dtype=str)
    with Workspace(sys.argv[1]) as workspace:
        if "account" not in truth:
            truth = workspace.query(PARTIES, {"ids": truth.transaction_id.tolist()})
        risk, table = workspace.accounts().set_index("account").risk.fillna(0), {}
        guilty = risk.index.isin(truth.account)
        for name, share in candidates(workspace).items():
            share = share.reindex(risk.index, fill_value=0)
            joined = {weight: 1 - (1 - risk) * (1 - 0.99 * weight * share) for weight in WEIGHTS} | {"alone": share}
            table[name] = {weight: average_precision_score(guilty, score) for weight, score in joined.items()}
    print("Account AP, by weight", pd.DataFrame(table).T.round(3).to_string(), sep="\n")
