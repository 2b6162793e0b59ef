"""Rebuilds the shipped models from generated examples alone: python -m moneytrail.patterns.rebuild"""

from pathlib import Path
from typing import Annotated

import torch
import typer

from moneytrail.patterns.autoencoders.model import Autoencoders
from moneytrail.patterns.autoencoders.samples import best_device
from moneytrail.patterns.autoencoders.scoring import LABELS, SHIPPED, choose
from moneytrail.patterns.training.fitting import BATCH, Examples, balanced_accuracy, calibrate, fit, generated
from moneytrail.runtime.terminal import Terminal

STEPS = 6_000
RATE = 6e-3
PASSES = 2


def shipped_examples(steps: int = STEPS) -> Examples:
    """What the shipped models learn from. Benchmarks leave these shapes out."""
    return Examples.of(generated(steps * BATCH // PASSES // len(LABELS) + 1, "training"))


def rebuild(
    out: Annotated[Path, typer.Option(help="The file to write.")] = SHIPPED,
    steps: Annotated[int, typer.Option(min=20, help="Batches to train on.")] = STEPS,
) -> None:
    """Train the six default autoencoders from nothing."""
    notices = Terminal()
    torch.manual_seed(0)
    with notices.step("Generating examples"):
        examples = shipped_examples(steps)
        held_out, check = (Examples.of(generated(steps // 4, seed)) for seed in ("calibration", "validation"))
    models = Autoencoders().to(best_device())
    fit(models, examples, steps, RATE, notices)
    calibrate(models, held_out)
    models.save(out)
    out.chmod(0o644)
    check = check.unseen_in(examples)
    accuracy = balanced_accuracy(check.labels, choose(models.errors(check.samples)))
    notices.note(f"Wrote {out}. Balanced accuracy on {len(check.labels):,} unseen shapes: {accuracy:.3f}")


if __name__ == "__main__":
    torch.set_num_threads(1)  # the batches are too small to share, and one thread sums in one order
    typer.run(rebuild)
