"""How many of a bank's schemes are near the top of the queue, and how much of their money the alerts hold.

    python benchmarks/bank.py --seeds 101 102 --country PL     the simulator
    python benchmarks/bank.py FOLDER...                        transfers.csv, customers.csv, truth.csv [watchlist.csv]
    python benchmarks/bank.py FOLDER --queue                   the whole product, on a database
    python benchmarks/bank.py FOLDER --planted                 `evaluate`'s planted recall beside the true recall

Without --queue only the scenarios run, so a scheme that takes a watchlist is missed. truth.csv has scheme, typology,
account and transaction_id. `simulation.scoring.judge` says when an alert finds a scheme.
"""

import argparse
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from time import process_time

import pandas as pd

from moneytrail import Workspace, scenarios
from moneytrail.queue.detectors import Background
from moneytrail.scenarios.library import BUILT_IN
from moneytrail.screening.matching import Listed
from moneytrail.settings import Settings
from moneytrail.simulation import simulate
from moneytrail.simulation.places import COUNTRIES
from moneytrail.simulation.scoring import Export, judge
from moneytrail.validation.evaluation import Evaluation
from moneytrail.validation.measures import by_typology

BUDGET = 100


def of_scenarios(folder: Path, transfers: pd.DataFrame) -> pd.DataFrame:
    export = Export.of(transfers, pd.read_csv(folder / "customers.csv", dtype=str))
    began = process_time()
    findings = scenarios.detect(export.ledger, Settings(), export.profiles, export.links, export.texts).findings
    print(f"{len(transfers):,} transfers in {process_time() - began:.1f} s of processor time")
    rows = [(one.score, one.typology, export.transaction_ids(one), one.reason) for one in findings]
    return pd.DataFrame(rows, columns=["score", "typology", "transfers", "reason"])


def of_queue(folder: Path) -> pd.DataFrame:
    watchlist = {"watchlist": path} if (path := folder / "watchlist.csv").exists() else {}
    with TemporaryDirectory() as place, Workspace(place) as workspace:
        try:
            workspace.run(folder / "transfers.csv", accounts=folder / "customers.csv", **watchlist)
            return workspace.alerts(limit=0)
        finally:
            workspace.stop()


def compare_recall(folder: Path) -> None:
    """Also with the scenarios switched off: a planted test is of use only if it falls when the true recall does."""
    transfers, truth = (pd.read_csv(folder / f"{name}.csv") for name in ("transfers", "truth"))
    export = Export.of(transfers, pd.read_csv(folder / "customers.csv", dtype=str))
    names = pd.read_csv(path).name if (path := folder / "watchlist.csv").exists() else ()
    background = Background(texts=export.texts, watchlist=list(map(Listed, names)), profiles=export.profiles)
    rows = pd.Index(transfers.transaction_id.iloc[export.ledger.key])
    bad = truth.drop_duplicates("transaction_id")
    bad = bad.assign(row=rows.get_indexer(pd.Index(bad.transaction_id)))
    off = {name: {"enabled": False} for name in BUILT_IN}
    for title, settings in (("Default settings", Settings()), ("Without scenarios", Settings(scenarios=off))):
        evaluation = Evaluation(export.ledger, settings, BUDGET, background=background)
        print(title)
        for one in (*by_typology("", evaluation.label_free.findings, bad, BUDGET), *evaluation.planted()):
            if (one.typology, one.measure) == ("all", "recall"):
                print(f"  {one.test or 'true'}: {one.value:.2f} of {one.of}")


def measure(folder: Path, whole_queue: bool, details: bool) -> None:
    transfers, truth = (pd.read_csv(folder / f"{name}.csv") for name in ("transfers", "truth"))
    alerts = of_queue(folder) if whole_queue else of_scenarios(folder, transfers)
    schemes, true = judge(alerts.transfers.tolist(), transfers, truth)
    budget, top = 2 * len(schemes), 20 if len(schemes) > 20 else 10
    found = schemes[schemes["rank"] <= budget]
    print(
        f"{len(found)} of {len(schemes)} schemes in the top {budget}; {sum(true[:top])} of the top {top} true; "
        f"{found.covered.mean():.0%} of a found scheme's money in its alerts; {len(alerts)} alerts"
    )
    if details:
        print(schemes.sort_values("rank").round(2).to_string())
        for rank, (alert, is_true) in enumerate(zip(alerts[:budget].itertuples(), true, strict=False), 1):
            if not is_true:
                print(f"false at {rank}: {alert.score:.0f}, {alert.typology}. {alert.reason[:300]}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folders", nargs="*", type=Path)
    parser.add_argument("--seeds", nargs="*", type=int, default=[], help="simulate a bank for each")
    parser.add_argument("--country", choices=COUNTRIES, default="IE")
    parser.add_argument("--customers", type=int, default=2_500)
    parser.add_argument("--queue", action="store_true")
    parser.add_argument("--planted", action="store_true")
    parser.add_argument("--details", action="store_true", help="list the schemes and the false alerts")
    arguments = parser.parse_args()
    report = (
        compare_recall
        if arguments.planted
        else partial(measure, whole_queue=arguments.queue, details=arguments.details)
    )
    for folder in arguments.folders:
        report(folder)
    for seed in arguments.seeds:
        with TemporaryDirectory() as folder:
            simulate(seed, arguments.country, customers=arguments.customers).write(Path(folder))
            report(Path(folder))


if __name__ == "__main__":
    main()
