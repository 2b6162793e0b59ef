import json
from pathlib import Path
from zipfile import ZipFile

import numpy as np
import pandas as pd

from moneytrail.learning.model import Model
from moneytrail.migrations.format_2.learnt_model import migrate
from moneytrail.queue.inputs import MODEL_FILE
from moneytrail.runtime.notices import SILENT


def test_the_released_trees_give_the_same_odds(tmp_path):
    def odds(row):
        total = 0
        for node in old["roots"]:
            while (feature := old["feature"][node]) >= 0:
                node = old["left" if float(row[feature]) <= old["split"][node] else "right"][node]
            total += old["value"][node]
        return total

    text = ZipFile(Path(__file__).parent / "format-1/workspace.dump").read(f"workspace/{MODEL_FILE}")
    (path := tmp_path / MODEL_FILE).parent.mkdir()
    path.write_bytes(text)
    for _ in range(2):
        migrate(None, tmp_path, SILENT)
    old, model = json.loads(text), Model.read(path)
    rows = np.random.default_rng(0).choice(old["split"], (200, len(old["features"]))).astype(np.float32)
    table = pd.DataFrame(rows, columns=old["features"])
    assert np.allclose(model.odds(table), list(map(odds, rows)), rtol=0, atol=1e-9)
    assert (model.threshold, model.card) == (old["threshold"], old["card"])
    assert np.isfinite(model.contributions(table)).all()
