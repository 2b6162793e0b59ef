"""The default analysis, kept in the database so that a listing is quick and a rerun does only what is new."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from importlib.metadata import version

import numpy as np
import pandas as pd
from pydantic import TypeAdapter

from moneytrail.database import Database
from moneytrail.database.connection import Runner
from moneytrail.ledger import Ledger
from moneytrail.runtime.cluster import Cluster
from moneytrail.runtime.notices import SILENT, Notices
from moneytrail.settings import Settings
from moneytrail.shifts.charts import charts_of
from moneytrail.shifts.levels import ACCOUNT, Level, read_level
from moneytrail.shifts.metrics import LOCAL_METRICS, PAPER_METRICS
from moneytrail.shifts.periods import Comparison, comparisons
from moneytrail.shifts.records import Charts, Compared, Shift, Summary
from moneytrail.shifts.results import Results, compared, most_telling, remarks
from moneytrail.shifts.study import Options, Study
from moneytrail.windows.calendar import Span

LEVELS = (ACCOUNT, "bank", "country")
# The default list needs no PageRank or HITS. The report's charts have them where they cost a few seconds at most.
FEW_TRANSFERS, FEW_NODES = 2_000_000, 10_000
_SETTINGS = {
    *("period", "timezone", "base_currency", "pseudo_accounts", "our_bank"),
    *("high_risk_countries", "risk_class_property", "strength_thresholds"),
}
_SUMMARY, _CHARTS, _SHIFTS = TypeAdapter(Summary), TypeAdapter(Charts), TypeAdapter(list[Shift])


@dataclass(frozen=True)
class _Analysis:
    results: Results
    keys: list[str]  # of its comparisons
    drawn: str | None  # the key of the one that has charts
    new: dict[str, Compared]  # by key: those that are not stored yet


@dataclass(frozen=True)
class Staged:
    """A run's shifts. Nothing is written before `publish`."""

    _analyses: list[_Analysis]
    _revision: str
    _settings: str

    def results(self, level: str = ACCOUNT) -> Results | None:
        """None for banks or countries, where the ledger has fewer than two."""
        return next((one.results for one in self._analyses if one.results.level == level), None)

    def publish(self, run: Runner) -> None:
        """In the run's last transaction: replace the stored shifts."""
        run("shifts/clear", keep=[key for analysis in self._analyses for key in analysis.keys])
        new = [
            {
                "key": key,
                "level": analysis.results.level,
                "summary": _SUMMARY.dump_json(found.summary).decode(),
                "rows": _SHIFTS.dump_python(found.shifts, exclude={"__all__": {"stratum", "positions"}}),
            }
            for analysis in self._analyses
            for key, found in analysis.new.items()
        ]
        run("shifts/add", comparisons=new)
        analyses = [
            {
                "level": analysis.results.level,
                "keys": analysis.keys,
                "remarks": analysis.results.remarks,
                "portrait_key": analysis.drawn,
                "portrait": (charts := analysis.results.charts) and _CHARTS.dump_json(charts).decode(),
            }
            for analysis in self._analyses
        ]
        run("shifts/publish", analyses=analyses, revision=self._revision, settings=self._settings)


def stage(
    db: Database, ledger: Ledger, settings: Settings, notices: Notices = SILENT, cluster: Cluster | None = None
) -> Staged:
    """The default shifts of accounts, and of banks and countries where the ledger has them.

    The caller keeps the ledger from changing between reading it and this call. A `cluster` gets to see names.
    """
    [before] = db.read("shifts/known")
    stored_charts, chosen = dict(before["charts"]), comparisons(ledger, settings)

    def analyse_level(level: Level) -> _Analysis:
        cheap = len(ledger) <= FEW_TRANSFERS or len(level.nodes) <= FEW_NODES
        options = Options(metrics=PAPER_METRICS if cheap else LOCAL_METRICS)
        keys = _keys(ledger, level, chosen, f"{_fingerprint(settings)} {options}")
        known = _read_comparisons(db, keys)
        missing = {key: comparison for key, comparison in zip(keys, chosen, strict=True) if key not in known}
        study = Study(db, ledger, level, options.metrics, notices)
        due = [*missing.values()]
        new = dict(zip(missing, study.on(cluster, compared, due, options) if due else (), strict=True))
        found = [known.get(key) or new[key] for key in keys]
        drawn, charts = None, None
        if found:
            place = most_telling(found, options)
            if (drawn := keys[place]) in stored_charts:
                charts = _CHARTS.validate_json(stored_charts[drawn])
            else:
                [charts] = study.on(cluster, _charted, [chosen[place]], options)
        results = Results.of(level.name, "default", found, remarks(ledger, settings, level, chosen), charts)
        return _Analysis(results, keys, drawn, new)

    names = [name for name in LEVELS if name == ACCOUNT or ledger.accounts[name].nunique() >= 2]
    analyses = [analyse_level(read_level(db, ledger, settings, name)) for name in names]
    return Staged(analyses, before["revision"], _fingerprint(settings))


def _charted(study: Study, comparisons: Sequence[Comparison], options: Options) -> list[Charts]:
    return [charts_of(study.change(comparison), options) for comparison in comparisons]


def stored(db: Database, settings: Settings, level: str = ACCOUNT, even_outdated: bool = False) -> Results | None:
    """The last whole run's shifts, unless the settings have changed since or, by default, the ledger has."""
    asked = {"level": level, "settings": _fingerprint(settings)}
    while (analyses := db.read("shifts/current", **asked)) and (even_outdated or not analyses[0]["outdated"]):
        [analysis] = analyses
        known = _read_comparisons(db, analysis["keys"])
        if db.read("shifts/current", **asked) != analyses:
            continue  # a run ended while they were read
        if len(known) < len(analysis["keys"]):
            break
        charts = _CHARTS.validate_json(analysis["charts"]) if analysis["charts"] else None
        results = Results.of(level, "default", [known[key] for key in analysis["keys"]], analysis["remarks"], charts)
        return replace(results, outdated=analysis["outdated"])
    return None


def _read_comparisons(db: Database, keys: list[str]) -> dict[str, Compared]:
    return {
        row["key"]: Compared(_SUMMARY.validate_json(row["summary"]), _SHIFTS.validate_python(row["rows"]))
        for row in db.read("shifts/comparisons", keys=keys)
    }


def _fingerprint(settings: Settings) -> str:
    return f"{version('moneytrail')} {settings.model_dump_json(include=_SETTINGS)}"


def _keys(ledger: Ledger, level: Level, chosen: list[Comparison], method: str) -> list[str]:
    """For each comparison, a digest of all that its results depend on. Accounts count by name, as numbers shift."""
    nodes = pd.DataFrame({"name": level.nodes, "least": level.least})
    by_node = np.append(pd.util.hash_pandas_object(nodes, index=False, categorize=False).to_numpy(), np.uint64(0))
    account = by_node[level.node_of] ^ level.high_risk
    currency = pd.util.hash_array(np.array(ledger.currencies, object))

    @cache
    def digest(stretch: Span) -> str:
        part, state = ledger.between(stretch.start, stretch.end), hashlib.sha256()
        for column in (account[part.sender], account[part.receiver], part.value, part.amount, currency[part.currency]):
            state.update(np.ascontiguousarray(column).data)
        return state.hexdigest()

    facts = ([method, level.name, ledger.base_currency, c, *map(digest, c.stretches)] for c in chosen)
    return [hashlib.sha256(repr(fact).encode()).hexdigest()[:32] for fact in facts]
