"""All that `train` finds: the paper's experiment, and the default models beside it."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from moneytrail.database import Database
from moneytrail.patterns.autoencoders.model import Autoencoders
from moneytrail.patterns.autoencoders.one_thread import one_thread
from moneytrail.patterns.autoencoders.samples import Samples
from moneytrail.patterns.autoencoders.scoring import UNFAMILIAR, choose
from moneytrail.patterns.indicators import indicators_of_shapes
from moneytrail.patterns.paper import protocol
from moneytrail.patterns.shapes import PATTERNS
from moneytrail.patterns.training.census import Census
from moneytrail.patterns.training.fitting import generated
from moneytrail.runtime.arrays import Ints
from moneytrail.runtime.notices import SILENT, Notices

DEFAULT = "Directed (default)"
PLANTED_EACH = 300


@dataclass(frozen=True)
class Experiment:
    sets: pd.DataFrame  # the paper's Table I
    matrices: dict[str, pd.DataFrame]  # by encoder: a row a model, a column a pattern's validation set
    epochs: dict[str, list[int]]
    choice: pd.DataFrame  # each encoder's separability, and the chosen one
    default_matrices: dict[str, pd.DataFrame]  # the default models' on "validation" sets and "planted" patterns
    accuracy: pd.DataFrame
    seen_share: float  # of the validation communities, those whose shape is also trained on

    @property
    def findings(self) -> list[str]:
        """What this ledger says to the paper's claims."""
        models = int((self.sets.training > 0).sum())
        diagonal = {kind: int((self.choice[kind] > 0).sum()) for kind in self.matrices}
        chosen = self.choice.chosen.value_counts()
        claimed = {"GCN": 6, "SAGE": 0, "GAT": 5}
        found = [
            f"{kind}: {diagonal[kind]} of {models} models rebuild their own pattern best. The paper has "
            f"{claimed[kind]} of 6{'' if (diagonal[kind], models) == (claimed[kind], 6) else ', unlike this ledger'}."
            for kind in self.matrices
        ]
        winners = ", ".join(f"{kind} for {count}" for kind, count in chosen.items()) or "no encoder for any"
        found.append(f"Separability chooses {winners} of the {models} patterns. The paper chooses GCN for all.")
        found.append(
            f"{self.seen_share:.0%} of the validation communities have a shape that is also trained on; "
            "on those, the paper's split measures memory."
        )
        best = self.accuracy.groupby("models").planted.max()
        published = best[list(self.matrices)].max()
        found.append(
            f"On planted patterns with noise the default models reach a balanced accuracy of {best[DEFAULT]:.2f}, the "
            f"indicators {best['Indicators']:.2f}, and the best of the paper's models {published:.2f}."
        )
        return found


@one_thread()
def run_experiment(
    db: Database, census: Census, default: Autoencoders, samples: int, epochs: int, notices: Notices = SILENT
) -> Experiment | None:
    """None where fewer than two patterns have a set, so that nothing can be compared."""
    sets = protocol.split(census, samples)
    if len(sets.training) < 2:
        return None
    examples = [example for example in generated(min(PLANTED_EACH, samples), "planted") if example[1] != UNFAMILIAR]
    labels, planted_shapes = np.array([label for _, label in examples]), [shape for shape, _ in examples]
    planted = {pattern: len(sets.shapes) + np.flatnonzero(labels == pattern) for pattern in PATTERNS}
    with notices.step("Computing node features"):
        asked = Samples.of(sets.shapes + planted_shapes)
    prints = asked.union.fingerprints()
    seen = np.isin(prints, prints[protocol.stacked(sets.training)[0]])
    unseen = {pattern: rows[~seen[rows]] for pattern, rows in sets.validation.items()}
    checks = {"validation": sets.validation, "unseen_shapes": unseen, "planted": planted}

    def accuracies(models: str, rule: str, chosen: Ints) -> dict[str, object]:
        return {"models": models, "rule": rule} | {name: protocol.accuracy(chosen, on) for name, on in checks.items()}

    encoded = protocol.train_all(sets, asked, samples, epochs, notices)
    rows = [
        accuracies(kind, rule, chosen)
        for kind, models in encoded.items()
        for rule, chosen in protocol.choices(models.errors, sets).items()
    ]
    errors = default.errors(asked)
    rows.append(accuracies(DEFAULT, "calibrated", choose(errors)))
    weak = np.append(np.full(len(sets.shapes), -1), indicators_of_shapes(db, planted_shapes).label)
    rows.append({"models": "Indicators", "rule": "highest", "planted": protocol.accuracy(weak, planted)})
    matrices = {
        kind: protocol.error_matrix(models.errors, list(sets.training), sets.validation)
        for kind, models in encoded.items()
    }
    return Experiment(
        sets.table,
        matrices,
        {kind: models.epochs for kind, models in encoded.items()},
        protocol.best_encoders(matrices),
        {name: protocol.error_matrix(errors, list(PATTERNS), checks[name]) for name in ("validation", "planted")},
        pd.DataFrame(rows),
        float(seen[protocol.stacked(sets.validation)[0]].mean()),
    )
