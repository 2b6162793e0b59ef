"""Format 1 kept a learnt model's trees as lists of nodes. The same trees become LightGBM's text, and predict alike."""

import json
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from moneytrail.database import Database
from moneytrail.queue.inputs import MODEL_FILE
from moneytrail.runtime.notices import Notices

EXAMPLES = 10**9  # format 1 kept no counts, and SHAP values need only their proportions


def migrate(db: Database, folder: Path, notices: Notices) -> None:
    # No model, one that is converted already, or a damaged one, which the next run names.
    with suppress(FileNotFoundError, ValueError, KeyError, IndexError, TypeError):
        old = json.loads((folder / MODEL_FILE).read_text("utf-8"))
        trees = as_text(old)
        from moneytrail.learning.model import Model

        Model(trees, old["threshold"], old["recent_threshold"], old["card"]).write(folder / MODEL_FILE)


def as_text(old: dict[str, Any]) -> str:
    names, roots = old["features"], old["roots"]
    header = {"version": "v4", "num_class": 1, "num_tree_per_iteration": 1, "label_index": 0}
    header |= {"max_feature_idx": len(names) - 1, "objective": "binary sigmoid:1"}
    header |= {"feature_names": _joined(names), "feature_infos": _joined("none" for _ in names)}
    trees = map(range, roots, [*roots[1:], len(old["value"])])
    blocks = [header, *({"Tree": number} | _tree(old, nodes) for number, nodes in enumerate(trees))]
    texts = ("".join(f"{name}={value}\n" for name, value in block.items()) for block in blocks)
    return "tree\n" + "\n".join(texts) + "\nend of trees\n"


def _tree(old: dict[str, Any], nodes: range) -> dict[str, object]:
    value, left, right = old["value"], old["left"], old["right"]
    forks, leaves = ([node for node in nodes if (old["feature"][node] < 0) == is_leaf] for is_leaf in (False, True))
    place = {node: place for place, node in enumerate(forks)} | {node: ~place for place, node in enumerate(leaves)}
    count = {nodes[0]: EXAMPLES}
    for node in forks:  # a fork's value is the mean of its examples', which tells how they were split
        low, high = value[left[node]], value[right[node]]
        share = (value[node] - high) / (low - high) if low != high else 0.5
        count[left[node]] = max(round(count[node] * share), 1)
        count[right[node]] = max(count[node] - count[left[node]], 1)
    return {
        "num_leaves": len(leaves),
        "num_cat": 0,
        "split_feature": _joined(old["feature"][node] for node in forks),
        "threshold": _joined(old["split"][node] for node in forks),
        "decision_type": _joined(2 for _ in forks),  # left if at most the threshold
        "left_child": _joined(place[left[node]] for node in forks),
        "right_child": _joined(place[right[node]] for node in forks),
        "leaf_value": _joined(value[node] for node in leaves),
        "leaf_count": _joined(count[node] for node in leaves),
        "internal_count": _joined(count[node] for node in forks),
        "shrinkage": 1,
    }


def _joined(values: Iterable[object]) -> str:
    return " ".join(map(str, values))
