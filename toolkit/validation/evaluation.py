"""The tests of a validation report: look-back, past-only replay, and schemes planted into a copy of the ledger."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cached_property

import numpy as np
import pandas as pd

from moneytrail import shifts
from moneytrail.database import Database
from moneytrail.learning.model import Model
from moneytrail.learning.truth import Truth, accounts_of
from moneytrail.ledger import Ledger
from moneytrail.patterns.listing import layered_accounts
from moneytrail.queue.assessment import Assessment, assess
from moneytrail.queue.detectors import Background, Detected, detect
from moneytrail.queue.marks import Marks
from moneytrail.runtime.arrays import Floats, Ints, Mask
from moneytrail.runtime.notices import SILENT, Notices
from moneytrail.settings import Settings
from moneytrail.validation import measures, planting
from moneytrail.validation.measures import Measure
from moneytrail.windows.calendar import spans

COLUMNS = ["test", "method", "measure", "typology", "value", "of"]
LOOK_BACK, PAST_ONLY, PLANTED, UNSEEN = "look-back", "past-only", "planted", ", after the labelled period"
SIGNALS, MODEL = "signals", "learnt model"


@dataclass(frozen=True)
class Evaluation:
    ledger: Ledger
    settings: Settings
    budget: int
    model: Model | None = None
    own: Sequence[Marks] = ()
    background: Background = field(default_factory=Background)
    notices: Notices = SILENT

    @cached_property
    def ours(self) -> Mask:
        return self._detected.ours

    @cached_property
    def _detected(self) -> Detected:
        return detect(self.ledger, self.settings, self.background)

    @cached_property
    def label_free(self) -> Assessment:
        return assess(self.ledger, self.settings, self._detected, self.own)

    def look_back(self, truth: Truth, papers: dict[str, Floats]) -> Iterator[Measure]:
        """The whole ledger at once. `papers` scores accounts by each of the other two detectors."""
        found, every = self.label_free, np.arange(len(self.ledger))
        both = {f"{SIGNALS} and {name}": found.account_risk * (1 + (score > 0)) for name, score in papers.items()}
        scores = {SIGNALS: found.account_risk} | both | papers | self._baselines(every)
        rows = list(measures.of_ranking("account", truth.accounts[self.ours], self._of_ours(scores), self.budget))
        rows += measures.of_queue(SIGNALS, found.findings, found.flagged, truth, self.budget)
        if truth.transfers is not None:
            rows += self._of_transfers(truth, every, {SIGNALS: (found.risk, found.flagged)})
            rows += measures.by_typology(SIGNALS, found.findings, truth.transfers, self.budget)
        yield from _named(LOOK_BACK, rows)
        if self.model and truth.transfers is not None:
            unseen = every[self._first_unseen() :]
            both_ways = {
                SIGNALS: found,
                MODEL: assess(self.ledger, self.settings, self._detected, self.own, self.model),
            }
            judged = {name: (one.risk[unseen], one.flagged[unseen]) for name, one in both_ways.items()}
            yield from _named(LOOK_BACK + UNSEEN, self._of_rows(truth, unseen, judged))

    def past_only(self, truth: Truth, most: int) -> Iterator[Measure]:
        """Some windows, each scored with the ledger as it stood at that window's end."""
        if truth.transfers is None:
            self.notices.note(
                "There is no past-only replay, as a list of accounts does not say in which window each was at it."
            )
            return
        yield from _named(PAST_ONLY, self._replay(truth, most, 0, {SIGNALS: None}))
        if self.model:
            models = {SIGNALS: None, MODEL: self.model}
            yield from _named(PAST_ONLY + UNSEEN, self._replay(truth, most, self._first_unseen(), models))

    def planted(self) -> Iterator[Measure]:
        if not planting.can_plant(self.ledger, self.ours):
            self.notices.note(
                f"Nothing was planted: that takes a ledger of {planting.FEWEST_ACCOUNTS} accounts or more."
            )
            return
        ledger, detected = self.ledger, self._detected
        alerted = accounts_of(ledger, np.flatnonzero(self.label_free.flagged))
        for seed, amounts in enumerate(planting.AMOUNTS):
            with self.notices.step(f"Planting schemes with {amounts}"):
                copy, truth = planting.plant(ledger, self.settings, self.ours, alerted, amounts, seed)
                rows = self._recall(planting.Planted(copy, truth, detected.profiles))
            yield from _named(f"{PLANTED}, {amounts}", rows)
        known = detected.profiles, detected.links
        for seed, form in enumerate(planting.FORMS):
            with self.notices.step(f"Planting {form}"):
                planted = planting.plant_typologies(ledger, self.settings, *known, alerted, form, seed)
                rows = self._recall(planted) if planted else []
            if not planted:
                self.notices.note(planting.ONLY_SHAPES)
                return
            # One typology is rightly raised under several names: a bribe is also turnover above the profile.
            yield from _named(f"{PLANTED}, {form}", (row for row in rows if row.measure != measures.NAMED_RIGHT))

    def _recall(self, planted: planting.Planted) -> list[Measure]:
        assert planted.truth.transfers is not None
        findings = self._assess_copy(planted.ledger, self.model, planted.profiles).findings
        method = MODEL if self.model else SIGNALS
        return list(measures.by_typology(method, findings, planted.truth.transfers, self.budget, planted=True))

    def _assess_copy(self, ledger: Ledger, model: Model | None, profiles: pd.DataFrame | None = None) -> Assessment:
        """A part of the ledger, or one with more rows. The user's signals do not fit it."""

        def texts(rows: Sequence[int]) -> pd.DataFrame:
            """Planted transfers have no reference."""
            keys = ledger.key[list(rows)]
            stored = self._row_of_key.get_indexer(pd.Index(keys[keys >= 0])).tolist()
            assert self.background.texts
            found = self.background.texts(stored) if stored else pd.DataFrame()
            return found.set_axis(np.flatnonzero(keys >= 0)).reindex(range(len(keys)))

        profiles = self._detected.profiles if profiles is None else profiles
        background = replace(self.background, texts=self.background.texts and texts, profiles=profiles)
        return assess(ledger, self.settings, detect(ledger, self.settings, background), model=model)

    @cached_property
    def _row_of_key(self) -> "pd.Index[int]":
        return pd.Index(self.ledger.key)

    def _replay(self, truth: Truth, most: int, first: int, models: dict[str, Model | None]) -> Iterator[Measure]:
        ledger = self.ledger
        windows = spans(ledger.at[first:], self.settings.window, self.settings.timezone)
        if len(windows) > most:  # from the last backwards, at even steps
            windows = [windows[place] for place in np.linspace(len(windows) - 1, 0, most, endpoint=False).astype(int)]
        edges = sorted((max(ledger.rows_before(one.start), first), ledger.rows_before(one.end)) for one in windows)
        parts: dict[str, list[tuple[Floats, Mask]]] = {name: [] for name in models}
        with self.notices.step("Replaying the past", total=len(edges)) as advance:
            for start, end in edges:
                for name, model in models.items():
                    found = self._assess_copy(ledger.take(slice(end)), model)
                    parts[name].append((found.risk[start:].copy(), found.flagged[start:].copy()))
                advance(1)
        if edges:
            judged = {name: tuple(map(np.concatenate, zip(*part, strict=True))) for name, part in parts.items()}
            yield from self._of_rows(truth, np.concatenate([np.arange(*edge) for edge in edges]), judged)  # type: ignore[arg-type]

    def _of_rows(self, truth: Truth, rows: Ints, judged: dict[str, tuple[Floats, Mask]]) -> Iterator[Measure]:
        """Some of the ledger's transfers, and the accounts that made them, each by the riskiest that it made."""
        assert truth.transfers is not None
        ledger, scores = self.ledger, {}
        for name, (risk, _) in judged.items():
            scores[name] = np.zeros(len(self.ours))
            for end in (ledger.sender, ledger.receiver):
                np.maximum.at(scores[name], end[rows], risk)
        active = accounts_of(ledger, rows) & self.ours
        bad = accounts_of(ledger, np.intersect1d(rows, truth.transfers.row))
        scores = {name: score[active] for name, score in (scores | self._baselines(rows)).items()}
        yield from measures.of_ranking("account", bad[active], scores, self.budget)
        yield from self._of_transfers(truth, rows, judged)

    def _of_transfers(self, truth: Truth, rows: Ints, judged: dict[str, tuple[Floats, Mask]]) -> Iterator[Measure]:
        assert truth.transfers is not None
        bad = np.isin(rows, truth.transfers.row)
        scores = {name: risk for name, (risk, _) in judged.items()} | {"most money": self.ledger.value[rows]}
        yield from measures.of_ranking("transfer", bad, scores, self.budget)
        for name, (_, flagged) in judged.items():
            yield from measures.of_flags(name, bad, flagged)

    def _baselines(self, rows: Ints) -> dict[str, Floats]:
        part, size = self.ledger.take(rows), len(self.ours)
        pairs = pd.unique(part.sender.astype(np.int64) * size + part.receiver)
        return {
            "most money": np.bincount(np.r_[part.sender, part.receiver], np.tile(part.value, 2), size).astype(float),
            "most counterparties": np.bincount(np.r_[pairs // size, pairs % size], minlength=size).astype(float),
        }

    def _of_ours(self, scores: dict[str, Floats]) -> dict[str, Floats]:
        return {name: score[self.ours] for name, score in scores.items()}

    def _first_unseen(self) -> int:
        assert self.model
        return self.ledger.rows_before(datetime.fromisoformat(self.model.card["until"]))


def paper_scores(db: Database, ledger: Ledger, settings: Settings) -> dict[str, Floats]:
    """By account: how often it was in a community that passes money on, and its strongest listed rank shift."""
    moves = shifts.stored(db, settings)
    scores = {
        "community labels": pd.Series(layered_accounts(db), dtype=float),
        "rank shifts": moves.table.groupby("node").score.max() if moves else pd.Series(dtype=float),
    }
    return {name: score.reindex(ledger.accounts.id).fillna(0).to_numpy(float) for name, score in scores.items()}


def _named(test: str, rows: Iterable[Measure]) -> Iterator[Measure]:
    return (replace(row, test=test, value=round(row.value, 4)) for row in rows)
