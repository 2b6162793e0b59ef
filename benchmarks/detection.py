"""How well the flow signals find laundering with no labels and one set of defaults.

    python benchmarks/detection.py FOLDER [PART ...] [--seed N]

simulated  AMLGentex and Tide, looking back over the whole ledger
dodges     the same, when the launderers warm their links up, repeat their schemes, or slow them down
tokens     connected AMLworld schemes of ordinary size among the active accounts of two real tokens
real       AMLworld's schemes planted in Bitcoin-OTC
planted    150 of AMLworld's attempts planted in AMLGentex's innocent rows
bank       each of Tide's banks, from only the rows that touch it
innocent   ledgers with nothing planted
past       each week scored from its past alone; slow, so only when named

FOLDER holds amlgentex/ and tide/ (runs of aidotse/AMLGentex and mntijn/Tide, as transfers.parquet and truth.csv, and
Tide's accounts.csv), amlworld/ (IBM's lists of patterns), tokens/ (of kiarashamsi/GraphPulse), bitcoin-otc/ (SNAP).
"""

import argparse
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd
from detection_ledgers import COLUMNS, DODGES, Labelled, attempts, bitcoin, is_connected, planted, simulated
from sklearn.metrics import average_precision_score

from moneytrail.flows import detect
from moneytrail.ledger import Ledger
from moneytrail.model.findings import Finding
from moneytrail.settings import Settings
from moneytrail.windows.calendar import spans

DEFAULTS = Settings()
SAME_TYPOLOGY = {"random": "pass-through chain"}  # AMLworld's name for a walk from account to account


def by_account(ledger: Ledger, score: np.ndarray) -> np.ndarray:
    highest = np.zeros(len(ledger.accounts))
    for end in (ledger.sender, ledger.receiver):
        np.maximum.at(highest, end, score)
    return highest


def precision(labelled: Labelled, score: np.ndarray, settings: Settings = DEFAULTS) -> tuple[float, float]:
    """Account average precision from a score for each account, and what chance gives."""
    ranked = labelled.ledger.ours(settings.our_bank)
    guilty = by_account(labelled.ledger, 1.0 * (labelled.scheme >= 0))[ranked] > 0
    return average_precision_score(guilty, score[ranked]), guilty.mean()


def main_scheme(labelled: Labelled, finding: Finding) -> int:
    """The scheme with most of the evidence, or -1 if most of it is innocent."""
    schemes = labelled.scheme[list(finding.rows)]
    return Counter(schemes[schemes >= 0]).most_common(1)[0][0] if (schemes >= 0).mean() > 0.5 else -1


def look_back(data: Path, _: int) -> None:
    for name, top in (("amlgentex", 100), ("tide", 50)):
        labelled = Labelled.of(simulated(data / name))
        found = detect(labelled.ledger, DEFAULTS)
        true = [scheme for finding in found.findings[:top] if (scheme := main_scheme(labelled, finding)) >= 0]
        average, chance = precision(labelled, found.account_score)
        print(
            f"{name}: account AP {average:.3f} (chance {chance:.2f}); of the top {top} of "
            f"{len(found.findings)} findings {len(true)} are mostly laundering, "
            f"from {len(set(true))} different schemes"
        )


def dodges(data: Path, seed: int) -> None:
    for name in ("amlgentex", "tide"):
        rows, figures = simulated(data / name), {}
        for dodge, apply in DODGES.items():
            changed = apply(rows, np.random.default_rng(seed))
            labelled = Labelled.of(changed[changed.timestamp.between(rows.timestamp.min(), rows.timestamp.max())])
            figures[dodge] = precision(labelled, detect(labelled.ledger, DEFAULTS).account_score)[0]
        shares = (f"{dodge} {figure:.3f} ({figure / figures['as it is']:.0%})" for dodge, figure in figures.items())
        print(f"{name}, account AP: {'; '.join(shares)}", flush=True)


def tokens(data: Path, seed: int) -> None:
    """A scheme is found if one of the top 50 findings holds at least half of its transfers. It may hold much else."""
    schemes = attempts(data / "amlworld" / ("LI-Small_Patterns.txt" if seed else "HI-Small_Patterns.txt"))
    schemes = [scheme for scheme in schemes if is_connected(scheme)]
    for path in sorted((data / "tokens").glob("*.parquet")):
        rows, found = pd.read_parquet(path).astype({"sender": str, "receiver": str}).reindex(columns=COLUMNS), []
        for run in range(3 * seed, 3 * seed + 3):
            labelled = Labelled.of(planted(rows, schemes, 20, run, "active", passed_on=True))
            held = held_by(labelled, detect(labelled.ledger, DEFAULTS).findings[:50])
            found += [np.mean(labelled.scheme[list(finding.rows)] == scheme) for scheme, finding in held.items()]
        print(
            f"{path.stem}, 3 runs of 20 schemes: {len(found) / 60:.0%} in the top 50 findings, and "
            f"{np.sum(np.array(found) >= 0.25) / 60:.0%} as a quarter or more of their finding",
            flush=True,
        )


def held_by(labelled: Labelled, findings: list[Finding]) -> dict[int, Finding]:
    """For each scheme, the best finding with at least half of its transfers."""
    size, best = Counter(labelled.scheme), {}
    for finding in reversed(findings):
        held = Counter(labelled.scheme[list(finding.rows)])
        best |= {scheme: finding for scheme in held if scheme >= 0 and 2 * held[scheme] >= size[scheme]}
    return best


def real(data: Path, seed: int) -> None:
    schemes = attempts(data / "amlworld" / ("LI-Small_Patterns.txt" if seed else "HI-Small_Patterns.txt"))
    for among in ("any", "active", "busy"):
        figures = []
        for run in range(10 * seed, 10 * seed + 10):
            labelled = Labelled.of(planted(bitcoin(data / "bitcoin-otc", run), schemes, 20, run, among))
            figures.append(precision(labelled, detect(labelled.ledger, DEFAULTS).account_score))
        average, chance = np.array(figures).T
        print(
            f"Bitcoin-OTC, 20 schemes among {among} accounts, 10 runs: account AP {average.mean():.3f}, "
            f"from {average.min():.2f} to {average.max():.2f} (chance {chance.mean():.2f})"
        )


def attempts_found(data: Path, seed: int) -> None:
    """An attempt is found if one of the top 300 findings holds at least half of its transfers."""
    rows, schemes = simulated(data / "amlgentex"), attempts(data / "amlworld" / "HI-Small_Patterns.txt")
    results = []
    for run in range(3 * seed, 3 * seed + 3):
        labelled = Labelled.of(planted(rows[rows.scheme.isna()], schemes, 150, run, "any"))
        named = {
            scheme: one.typology
            for scheme, one in held_by(labelled, detect(labelled.ledger, DEFAULTS).findings[:300]).items()
        }
        for scheme in range(150):
            truth = labelled.typology[np.argmax(labelled.scheme == scheme)]
            results.append((truth, scheme in named, named.get(scheme) == SAME_TYPOLOGY.get(truth, truth)))
    table = pd.DataFrame(results, columns=["typology", "found", "right"])
    print(
        f"AMLworld in AMLGentex, 3 runs of 150 attempts: {table.found.mean():.1%} found, "
        f"{table.right.sum() / table.found.sum():.1%} of them with the right typology"
    )
    print(table.groupby("typology").agg(attempts=("found", "size"), found=("found", "sum"), right=("right", "sum")))


def bank_view(data: Path, _: int) -> None:
    accounts = pd.read_csv(data / "tide" / "accounts.csv", dtype=str).rename(columns={"account": "id"})
    whole, figures = Labelled.of(simulated(data / "tide"), accounts), []
    for bank in accounts.bank.dropna().unique():
        settings = Settings(our_bank=bank)
        ours = whole.ledger.ours(bank)
        seen = whole.take(ours[whole.ledger.sender] | ours[whole.ledger.receiver])
        figures.append(precision(seen, detect(seen.ledger, settings).account_score, settings))
    average, chance = np.array(figures).T
    print(
        f"Tide, {len(figures)} banks: account AP {average.mean():.3f}, from {average.min():.2f} to {average.max():.2f} "
        f"(chance {chance.mean():.2f})"
    )


def innocent(data: Path, seed: int) -> None:
    ledgers = {name: simulated(data / name) for name in ("amlgentex", "tide")}
    for name, rows in (ledgers | {"bitcoin-otc": bitcoin(data / "bitcoin-otc", seed)}).items():
        ledger = Labelled.of(rows[rows.scheme.isna()]).ledger
        findings = detect(ledger, DEFAULTS).findings
        print(f"{name}, nothing planted: {len(findings)} findings among {len(ledger.accounts):,} accounts")


def past_only(data: Path, _: int) -> None:
    """A transfer keeps the score that it had at the end of its own week."""
    for name in ("amlgentex", "tide"):
        labelled = Labelled.of(simulated(data / name))
        ledger, score, history = labelled.ledger, np.zeros(len(labelled.ledger)), None
        for span in spans(ledger.at, "week"):
            start, end = np.searchsorted(ledger.at, [span.start.asm8, span.end.asm8])
            found = detect(ledger.take(slice(end)), DEFAULTS, history)
            score[start:end], history = found.score[start:], found.history
        average, _ = precision(labelled, by_account(ledger, score))
        print(f"{name}, from each week's past alone: account AP {average:.3f}")


if __name__ == "__main__":
    quick = {
        "simulated": look_back,
        "dodges": dodges,
        "tokens": tokens,
        "real": real,
        "planted": attempts_found,
        "bank": bank_view,
        "innocent": innocent,
    }
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, help="holds amlgentex/, tide/, amlworld/, tokens/ and bitcoin-otc/")
    parser.add_argument("parts", nargs="*", default=list(quick))
    parser.add_argument("--seed", type=int, default=0, help="other plantings; in Bitcoin-OTC, also other attempts")
    arguments = parser.parse_args()
    for part in arguments.parts:
        (quick | {"past": past_only})[part](arguments.data, arguments.seed)
