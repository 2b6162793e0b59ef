"""Row F1 on the last fifth of a ledger, after `learn` has seen the labels of the rest.

    python benchmarks/learning.py FOLDER [amlgentex] [tide]

FOLDER is that of detection.py.

Look-back scores the whole ledger at once. Past-only scores each week with the ledger as it stood at that week's end,
with a model that was fitted before any of the last fifth was loaded.
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd
from detection_ledgers import Labelled, simulated
from sklearn.metrics import average_precision_score, f1_score

from moneytrail.learning.fitting import fit
from moneytrail.learning.model import features_of
from moneytrail.settings import Settings
from moneytrail.windows.calendar import spans


def measure(name: str, labelled: Labelled) -> list[dict[str, object]]:
    ledger, settings, bad = labelled.ledger, Settings(), (labelled.scheme >= 0).astype(int)
    first = int(np.searchsorted(ledger.at, ledger.at[len(ledger) * 4 // 5]))
    whole = features_of(ledger, settings)
    weeks = []
    for span in spans(ledger.at[first:], "week"):
        start, end = np.searchsorted(ledger.at, [span.start.asm8, span.end.asm8])
        weeks.append(features_of(ledger.take(slice(end)), settings).iloc[max(start, first) :].copy())
    views = {
        "look-back": (fit(ledger, settings, bad[:first], whole), whole.iloc[first:]),
        "past-only": (fit(ledger.take(slice(first)), settings, bad[:first]), pd.concat(weeks)),
    }
    rows = []
    for mode, (model, table) in views.items():
        risk, truth = model.risk(table), bad[first:]
        rows.append(
            {"ledger": name, "mode": mode, "adopted": model.card["adopted"]}
            | {"F1": f1_score(truth, risk >= 0.5), "AP": average_precision_score(truth, risk)}
            | {"label-free AP": average_precision_score(truth, table.score), "chance": truth.mean()}
        )
    return rows


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("ledgers", nargs="*", default=["amlgentex", "tide"])
    arguments = parser.parse_args()
    rows = [row for name in arguments.ledgers for row in measure(name, Labelled.of(simulated(arguments.data / name)))]
    print(pd.DataFrame(rows).round(3).to_string(index=False))
