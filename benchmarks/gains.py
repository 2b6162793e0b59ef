"""How far the two papers' results improve the accounts' ranking.

usage: gains.py WORKSPACE TRUTH.csv     a workspace that was run, and rows of transaction_id, or of account

Each names some accounts, and the odds of their risk are multiplied by several factors. 1 is the product as it is, and
0.5 takes back what it adds.
"""

import sys

import numpy as np
import pandas as pd
from sklearn.metrics import average_precision_score

from moneytrail import Workspace
from moneytrail.patterns.records import LAYERED
from moneytrail.queue.corroboration import raised

FACTORS = (0.5, 1, 2, 4)
PARTIES = "MATCH (account)-[t:TRANSFER]-() WHERE t.id IN $ids RETURN DISTINCT account.id AS account"


def candidates(workspace: Workspace) -> dict[str, pd.Series]:
    found = {"a listed shift": workspace.shifts().node}
    for flows in ("all", "unusual"):
        communities = workspace.communities(flows=flows)
        layered = communities[communities.pattern.isin(LAYERED) & communities.pattern.eq(communities.gae_pattern)]
        found[f"a layered community of {flows} flows"] = layered.accounts.explode()
    return found | {"any community of unusual flows": communities.accounts.explode()}


if __name__ == "__main__":
    truth = pd.read_csv(sys.argv[2], dtype=str)
    with Workspace(sys.argv[1]) as workspace:
        if "account" not in truth:
            truth = workspace.query(PARTIES, {"ids": truth.transaction_id.tolist()})
        risk, table = workspace.accounts().set_index("account").risk.fillna(0), {}
        guilty = risk.index.isin(truth.account)
        for name, accounts in candidates(workspace).items():
            named = risk.index.isin(accounts)
            scores = {factor: raised(risk.to_numpy(), np.where(named, factor, 1)) for factor in FACTORS} | {
                "alone": named
            }
            table[name] = {factor: average_precision_score(guilty, score) for factor, score in scores.items()}
    print("Account AP, by factor", pd.DataFrame(table).T.round(3).to_string(), sep="\n")
