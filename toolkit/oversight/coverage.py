"""Which risks the last run looked for, at which thresholds, and which it did not."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, replace

from moneytrail.audit.log import read_entries
from moneytrail.database import Database
from moneytrail.flows.parameters import FlowParameters
from moneytrail.ledger.extent import read_extent
from moneytrail.model.alerts import SCREENING, SHIFTS
from moneytrail.model.entries import RunEntry
from moneytrail.model.thresholds import JUST_UNDER, reporting_threshold
from moneytrail.runs import Queue, read_queue, read_state
from moneytrail.runtime.text import counted, pattern_name
from moneytrail.scenarios.checks import Check
from moneytrail.screening.matching import ALERT_SCORE
from moneytrail.screening.store import read_lists
from moneytrail.settings import Settings

# The thresholds name flow parameters, whose values are those that the run recorded.
_BURST = "unlikely for that party, within {shortest_burst:g} hours to {longest_burst:g} days"
_LOOP = "in loops of up to {longest_loop} transfers"
_SIGNALS = {
    "fan_in": ("Many strangers pay one account.", _BURST),
    "fan_out": ("One account pays many strangers.", _BURST),
    "gather_scatter": ("An account gathers from many strangers, then pays many.", _BURST),
    "relay": ("Money is passed on: whole, less a cut, split or merged.", "within {wait} days"),
    "trail": ("Strangers pay each other in turn.", "within {wait} days"),
    "cycle": ("Money returns to where it began.", "in up to {longest_cycle} transfers"),
    "scatter_gather": ("One account pays several, which then pay one other.", _LOOP),
    "bipartite": ("The same payers pay the same payees.", _LOOP),
    "web": ("Strangers begin to pay each other in a mesh.", _LOOP),
    "surge": ("A run of large amounts, in cash or with strangers.", "in the largest {large:.0%} of payments"),
    "structuring": ("A run of payments just under the reporting threshold.", "from {under:.0%} of {threshold}"),
    "dormancy": ("A silent account wakes with large amounts.", "after {silence} days"),
    "corridor": ("First, large dealings with a high-risk country.", "with {countries}"),
    "ring": ("An account takes part in a pattern that another signal found.", "as that signal"),
}
_NEVER = {
    "other institutions": ("Money that moves wholly outside this ledger.", "Only what was loaded is seen."),
    "trade": ("False or inflated invoices.", "No goods, invoices or shipping documents are read."),
    "markets": ("Market abuse, and laundering through securities or insurance.", "Only payments are read."),
    "identity": ("Forged documents, stolen identities and adverse media.", "The customer file is taken as given."),
    "blocking": ("A payment that should be stopped before it is made.", "Payments are examined after they are loaded."),
    "references": ("Listed names, ships or goods in a payment's text.", "Only the names of parties are screened."),
    "terrorist financing": ("Small sums from lawful income.", "Only watchlists and high-risk countries bear on it."),
}


@dataclass(frozen=True)
class Risk:
    detector: str
    name: str
    risk: str
    thresholds: str = ""
    why_not: str | None = None  # None if it is covered

    @property
    def covered(self) -> bool:
        return self.why_not is None


def coverage(db: Database) -> list[Risk]:
    """The covered come first."""
    run = read_state(db).require_results()
    settings = Settings.model_validate(
        {k: v for k, v in json.loads(run.settings).items() if k in Settings.model_fields}
    )
    queue = read_queue(db) or Queue(run=run.id, at=run.started)
    risks = [*_scenarios(queue), *_signals(db, settings, run.id), *_others(db, queue, settings)]
    risks = [replace(risk, name=pattern_name(risk.name)) for risk in risks]
    risks += [Risk("none", name, risk, why_not=why) for name, (risk, why) in _NEVER.items()]
    return sorted(risks, key=lambda risk: not risk.covered)


def _scenarios(queue: Queue) -> Iterator[Risk]:
    if queue.checks is None:
        yield Risk("scenario", "all", "Customer scenarios.", why_not="The last run was made without them.")
    for check in (Check(**stored) for stored in json.loads(queue.checks or "[]")):
        yield Risk("scenario", check.scenario, check.risk, check.thresholds, check.why_not)


def _signals(db: Database, settings: Settings, run: str) -> Iterator[Risk]:
    values = FlowParameters().recorded()
    for entry in read_entries(db, RunEntry, [run]):
        values |= json.loads(entry.parameters or "{}")
    values |= {
        "shortest_burst": 24 * min(values["burst_windows"]),
        "longest_burst": max(values["burst_windows"]),
        "under": JUST_UNDER,
        "threshold": reporting_threshold(settings, read_extent(db).base_currency or "").stated,
        "countries": ", ".join(settings.high_risk_countries),
    }
    for name, (risk, thresholds) in _SIGNALS.items():
        if name == "corridor" and not settings.high_risk_countries:
            yield Risk("flow signal", name, risk, why_not="The setting high_risk_countries names no country.")
        else:
            yield Risk("flow signal", name, risk, thresholds.format_map(values))


def _others(db: Database, queue: Queue, settings: Settings) -> Iterator[Risk]:
    lists, listed = read_lists(db), "A customer, an owner or a counterparty is on a watchlist."
    against = [
        f"{one.name} ({counted(one.entries, 'entry', 'entries')}, loaded on {one.loaded_at:%Y-%m-%d})" for one in lists
    ]
    if late := [one.name for one in lists if one.changed_at > queue.at]:
        yield Risk(SCREENING, SCREENING, listed, why_not=f"The list {late[0]} has changed since the last run.")
    elif lists:
        yield Risk(SCREENING, SCREENING, listed, f"a match of {ALERT_SCORE:g} in 100; against {', '.join(against)}")
    else:
        yield Risk(SCREENING, SCREENING, listed, why_not="No watchlist is loaded.")
    yield Risk(
        "rank shifts",
        SHIFTS,
        "A bank's or a country's place in the flows changes.",
        f"by {settings.period}, where the ledger names them and has two periods",
    )
    for signal in queue.signals:
        name = signal.partition("\n")[0].removeprefix("// ").removesuffix(".cypher")
        yield Risk("your own", name, "As its query says.", f"signals/{name}.cypher")
    if queue.model:
        yield Risk("learnt model", "learnt", "Transfers like those of known cases.", f"model {queue.model}")
