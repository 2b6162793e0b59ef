"""Ways to look at what a load made."""

import tempfile
from pathlib import Path
from typing import NamedTuple

from moneytrail.loaders.options import LoadOptions
from moneytrail.loaders.pipeline import plan_load
from moneytrail.loaders.staging.reading import read_files
from moneytrail.loaders.staging.rejects import check_rejects
from moneytrail.loaders.staging.stage import staging
from moneytrail.runtime.notices import SILENT
from moneytrail.settings import Settings

CASES = Path(__file__).parent / "cases"


class Planned(NamedTuple):
    transfers: list
    left_out: list
    notes: str


def planned(*sources, columns="sender, receiver, amount", zone="UTC", **options):
    """What one load into an empty ledger would write, sorted, and the reasons for the rest. It needs no database."""
    chosen = LoadOptions(**options)
    with tempfile.TemporaryDirectory() as folder, staging(Path(folder)) as stage:
        files = read_files(stage, sources, chosen, zone)
        plan_load(None, files, chosen, Settings(timezone=zone), None, SILENT)
        notes = [*files.notes, *(note for source in files.sources for note in source.table.notes)]
        reasons = stage.values("SELECT problem FROM lines WHERE problem NOT NULL ORDER BY file, row")
        return Planned(stage.rows(f"SELECT {columns} FROM new ORDER BY ALL"), reasons, " ".join(notes))


def staged(source, columns, view="accepted", zone="UTC", **options):
    """These columns of the lines that `source` gives, with no database."""
    chosen = LoadOptions(**options)
    with tempfile.TemporaryDirectory() as folder, staging(Path(folder)) as stage:
        for one in read_files(stage, [source], chosen, zone).sources:
            check_rejects(stage, one, chosen.max_rejected)
        return stage.rows(f"SELECT {columns} FROM {view} ORDER BY file, row")


def stored(workspace, columns="a.id, b.id, t.amount"):
    """These columns of every transfer `t` from `a` to `b`, sorted."""
    frame = workspace.db.query(f"MATCH (a)-[t:TRANSFER]->(b) RETURN [{columns}] AS row")
    return sorted(map(tuple, frame["row"]), key=repr)


def accounts(workspace):
    """Each account's properties, by id."""
    found = workspace.db.query("MATCH (a:Account) RETURN properties(a) AS a")["a"]
    return {
        a.pop("id"): {name: value for name, value in a.items() if name not in ("described_at", "imports")}
        for a in found
    }


def counts(outcome):
    return [tuple(row) for row in outcome[["written", "already_there", "rejected"]].to_numpy().tolist()]
