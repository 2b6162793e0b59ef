"""The files that a load leaves in the workspace: rejected rows, and labels, which stay out of the graph."""

import csv
import io
import re
import zlib
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

from moneytrail.ledger.imports import Import
from moneytrail.loaders.staging.lines import Source
from moneytrail.loaders.staging.stage import Stage
from moneytrail.runtime.files import replacing
from moneytrail.runtime.text import spreadsheet_text


def write(workspace: Path, stage: Stage, source: Source) -> tuple[str | None, str | None]:
    """Gives the paths of the rejected rows and of the labels, where there are any."""
    labels = None
    if source.is_stored:  # its lines have not been given their stored ids this time
        paths = (_path(workspace, kind, source.record) for kind in ("rejects", "labels"))
        rejects, labels = (str(path) if path.exists() else None for path in paths)
        if (rejects or not source.rejected) and (labels or "label" not in source.reading.columns):
            return rejects, labels
    remove(workspace, source.record)
    rejects = str(write_rejects(workspace, stage, source)) if source.rejected else None
    if "label" in source.reading.columns:
        labelled = stage.rows(f"""SELECT DISTINCT id, coalesce(scheme, ''), coalesce(typology, '') FROM accepted
            WHERE file = {stage.bind(source.file)} AND label ORDER BY ALL""")
        path = _path(workspace, "labels", source.record)
        labels = str(_write(path, ["transaction_id", "scheme", "typology"], labelled))
    return rejects, labels


def write_rejects(workspace: Path, stage: Stage, source: Source, most: int | None = None) -> Path:
    path = _path(workspace, "rejects", source.record)
    return _write(path, ["line", "reason", "row"], islice(_rejects(stage, source), most))


def remove(workspace: Path, record: Import) -> None:
    for kind in ("rejects", "labels"):
        _path(workspace, kind, record).unlink(missing_ok=True)


def _path(workspace: Path, kind: str, record: Import) -> Path:
    plain = re.sub(r"[^A-Za-z0-9.-]+", "_", Path(record.file).name)[-60:].strip("._")
    # The sheets of one workbook may differ only in letters that the plain name lacks.
    sheet = "" if record.part.isascii() else f"-{zlib.crc32(record.part.encode()):08x}"
    return workspace / kind / f"{plain}{sheet}-{record.sha256[:8]}.csv"


def _write(path: Path, header: list[str], rows: Iterable[Iterable[str]]) -> Path:
    path.parent.mkdir(exist_ok=True)
    with replacing(path) as draft, draft.open("w", encoding="utf-8", errors="replace", newline="") as out:
        writer = csv.writer(out)
        writer.writerow(header)
        writer.writerows(map(spreadsheet_text, row) for row in rows)
    return path


def _rejects(stage: Stage, source: Source) -> Iterator[tuple[str, str, str]]:
    records = enumerate(source.table.records())
    problems = (
        f"SELECT row, problem FROM lines WHERE file = {stage.bind(source.file)} AND problem IS NOT NULL ORDER BY row"
    )
    for batch in stage.batches(problems, 100_000):
        for row, problem in zip(batch["row"], batch["problem"], strict=True):
            line, cells = next(record for number, record in records if number == row)
            text = io.StringIO()
            # Each cell is guarded, because a spreadsheet may split the row at another separator.
            csv.writer(text).writerow(map(spreadsheet_text, cells))
            yield str(line), problem, text.getvalue().removesuffix("\r\n")
