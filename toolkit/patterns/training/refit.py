"""Refits the default models to a ledger and to analysts' corrections, and decides whether that helped."""

import copy
from dataclasses import dataclass
from random import Random

import numpy as np

from moneytrail.patterns.autoencoders.model import Autoencoders
from moneytrail.patterns.autoencoders.one_thread import one_thread
from moneytrail.patterns.autoencoders.samples import Samples
from moneytrail.patterns.autoencoders.scoring import LABELS, choose
from moneytrail.patterns.autoencoders.union import Union
from moneytrail.patterns.shapes import PATTERNS, Shape
from moneytrail.patterns.training.census import Census
from moneytrail.patterns.training.examples import vary
from moneytrail.patterns.training.fitting import Examples, Labelled, balanced_accuracy, calibrate, fit, generated
from moneytrail.runtime.notices import SILENT, Notices

RATE = 3e-3
FEWEST_CHECKED = 300  # examples a label, however few are trained on
LARGEST_SAMPLED = 1_000  # nodes and edges
CORRECTION_LOAD = 40_000  # the nodes and edges that one correction's copies may add
CORRECTIONS_MAY_COST = 0.005  # of balanced accuracy on planted patterns
FEWEST_STRANGERS = 0.9
LEAST_GAIN = 0.005  # on the ledger's own shapes; less is not worth analysing every window again


@dataclass(frozen=True)
class Accuracy:
    planted: float  # balanced accuracy on generated patterns
    strangers: float  # the share of generated shapes without a pattern that are marked unfamiliar
    sampled: float  # balanced accuracy on noisy samples of ledger shapes that refitting never saw
    corrections: int  # how many the models follow


@dataclass(frozen=True)
class Refit:
    models: Autoencoders
    accuracy: dict[str, Accuracy]  # of the "shipped" models, those "in use" and the "refitted" ones
    corrections: int

    @property
    def verdict(self) -> tuple[bool, str]:
        """Whether the refitted models should be used, and why."""
        shipped, old, new = (self.accuracy[name] for name in ("shipped", "in use", "refitted"))
        if new.strangers < FEWEST_STRANGERS:
            return False, f"The refitted models mark only {new.strangers:.0%} of generated strangers as unfamiliar."
        planted = f"{new.planted:.3f} on planted patterns, against the shipped models' {shipped.planted:.3f}"
        follow = f"follow {new.corrections} of {self.corrections} corrections"
        if new.corrections > old.corrections:
            if new.planted >= shipped.planted - CORRECTIONS_MAY_COST:
                return True, f"The refitted models {follow}, and score {planted}."
            return False, f"The refitted models {follow}, but score only {planted}."
        if new.corrections < old.corrections:
            return False, f"The refitted models {follow}, and those in use {old.corrections}."
        gain = f"{new.sampled:.3f} on this ledger's shapes, up from {old.sampled:.3f}"
        no_worse = all(new.planted >= rival.planted and new.strangers >= rival.strangers for rival in (shipped, old))
        if no_worse and new.sampled >= old.sampled + LEAST_GAIN:
            return True, f"The refitted models score {gain}, and {planted}."
        return False, "The refitted models are not better all round than those in use."


@one_thread()
def refit(
    shipped: Autoencoders,
    in_use: Autoencoders,
    census: Census,
    corrections: Labelled,
    samples: int,
    notices: Notices = SILENT,
) -> Refit:
    """Starts from the shipped models each time, so a correction that was superseded leaves no trace."""
    rng = Random(0)
    each = max(samples // 5, 1)
    with notices.step("Generating and sampling examples"):
        corrections = _latest(corrections)
        learnt, checked = _sampled(shipped, census, each // 4 + 1, rng)
        examples = Examples.of(generated(each, "refit") + learnt)
        planted = Examples.of(generated(max(each, FEWEST_CHECKED), "check"))
        sampled, corrected = (Examples.of(some) if some else None for some in (checked, corrections))
        if corrected:
            copies = _copies(corrections, len(examples.labels), rng)
            examples = examples.unseen_in(corrected).joined(Examples.of(copies))
    models = copy.deepcopy(shipped).float()
    fit(models, examples, max(samples // 10, 20), RATE, notices)
    calibrate(models, Examples.of(generated(max(each, FEWEST_CHECKED), "calibration")))

    def accuracy(models: Autoencoders) -> Accuracy:
        chosen, known = choose(models.errors(planted.samples)), planted.labels < len(PATTERNS)
        return Accuracy(
            balanced_accuracy(planted.labels[known], chosen[known]),
            balanced_accuracy(planted.labels[~known], chosen[~known]),
            balanced_accuracy(sampled.labels, choose(models.errors(sampled.samples))) if sampled else np.nan,
            int((choose(models.errors(corrected.samples)) == corrected.labels).sum()) if corrected else 0,
        )

    with notices.step("Checking the refitted models"):
        compared = {"shipped": accuracy(shipped), "in use": accuracy(in_use), "refitted": accuracy(models.double())}
    return Refit(models, compared, len(corrections))


def _latest(corrections: Labelled) -> Labelled:
    """The models see shapes, not communities: of several corrections to one shape the last stands."""
    if not corrections:
        return []
    prints = Union.of([shape for shape, _ in corrections]).fingerprints().tolist()
    return list(dict(zip(prints, corrections, strict=True)).values())


def _sampled(shipped: Autoencoders, census: Census, each: int, rng: Random) -> tuple[Labelled, Labelled]:
    """As many samples of rare patterns as of common ones: to learn from and, from other shapes, to check on.

    They come from communities on which indicators and models agree. Weak labels alone would teach their errors.
    """
    learnt: Labelled = []
    checked: Labelled = []
    for pattern in PATTERNS:
        shapes = [shape for shape in census.of_pattern(pattern) if _load(shape) <= LARGEST_SAMPLED]
        if not shapes:
            continue
        candidates = Samples.of(shapes := rng.sample(shapes, min(len(shapes), 2 * each)))
        agreed = choose(shipped.errors(candidates)) == LABELS.index(pattern)
        kept_back = candidates.union.fingerprints() % 5 == 0
        for examples, part in ((learnt, agreed & ~kept_back), (checked, agreed & kept_back)):
            if places := np.flatnonzero(part).tolist():
                examples += [(vary(shapes[place], rng), pattern) for place in rng.choices(places, k=each)]
    return learnt, checked


def _copies(corrections: Labelled, others: int, rng: Random) -> Labelled:
    """Each corrected shape and as many variants of it, often enough to be heard among `others` examples."""
    share = min(others // 30 + 2, others // 10 // len(corrections))
    return [
        (copied, label)
        for shape, label in corrections
        for _ in range(max(min(share, CORRECTION_LOAD // _load(shape)), 1))
        for copied in (shape, vary(shape, rng))
    ]


def _load(shape: Shape) -> int:
    return shape.size + len(shape.source)
