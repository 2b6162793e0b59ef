"""Writing a case as a goAML report. A file is written only if the unit's schema accepts it."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from anyascii import anyascii
from lxml import etree

from moneytrail.cases.finishing import require_reportable
from moneytrail.cases.narrative.facts import Facts
from moneytrail.cases.narrative.rows import marks_of
from moneytrail.cases.narrative.text import facts_of, narrative_of
from moneytrail.errors import ConflictError, InputError
from moneytrail.filing.content import report_of
from moneytrail.filing.filling import Filler, Gap
from moneytrail.filing.schema import Node, Schema
from moneytrail.model.cases import Case
from moneytrail.model.entries import Wording
from moneytrail.runtime.files import replacing
from moneytrail.runtime.text import counted, few
from moneytrail.session import Session

CONTINUED = "The narrative is longer than this field allows. It is attached in full."
_HOW_TO_FILL = (
    "Give what holds for all, by these names, under [goaml] in moneytrail.toml or on the desk's Data page. "
    "Give what differs by account as "
    "columns of an accounts file, then name the subjects or add the alerts again, as a case keeps its own copies."
)


@dataclass(frozen=True)
class Report:
    xml: bytes
    is_whole: bool  # whether it holds all of the narrative
    notes: list[str]


def write_goaml(
    session: Session, case: Case, path: Path, schema: Path | None, indicators: Sequence[str], values: Mapping[str, Any]
) -> list[Path]:
    """Gives the report's file, and the narrative's if that did not fit in. `values` come before the settings'."""
    given = session.settings.goaml | dict(values)
    if not schema and not given.get("schema"):
        raise InputError(
            "This workspace has no goAML schema: the XSD that your unit offers in its portal.",
            "Give --schema, or `schema` under [goaml].",
        )
    rules = Schema(schema or session.folder / Path(str(given["schema"])).expanduser())
    narrative = narrative_of(session, case)
    require_reportable(session.db, case, narrative)
    facts = facts_of(session, case)
    report = goaml_report(
        replace(facts, settings=facts.settings.changed(goaml=given)), narrative.wording, rules, indicators
    )
    files, notes = {path: report.xml}, list(report.notes)
    if not report.is_whole:
        files[beside := path.with_suffix(".narrative.txt")] = f"{narrative.text}\n".encode()
        notes.append(f"Upload {beside} with it: the narrative is too long for the XML.")
    if taken := [file for file in files if file.exists()]:
        raise ConflictError(f"{taken[0]} exists, and a report never overwrites anything. Name a new file.")
    for file, content in files.items():
        with replacing(file) as draft:
            draft.write_bytes(content)
    for note in notes:
        session.notices.note(note)
    return list(files)


def goaml_report(facts: Facts, narrative: Wording, schema: Schema, indicators: Sequence[str] = ()) -> Report:
    reason, marks = _fitted(narrative.text, schema.longest("reason")), marks_of(narrative.groups)
    filled = Filler(schema, facts.settings.goaml).report(report_of(facts, reason, marks, indicators))
    if filled.gaps:
        lines = "".join(f"\n- {line}" for line in _told(filled.gaps))
        raise InputError(f"Your unit's schema asks for what {facts.case.id} does not have:{lines}\n{_HOW_TO_FILL}")
    [report] = filled.elements
    notes = [f"Left out, for lack of {line}." for line in _told(filled.left_out)]
    if respelt := _respell(schema, report):
        notes.append(f"Written in plain letters, as the schema demands: {few(respelt)}.")
    if faults := dict.fromkeys(f"\n- {node.tag} of {_whose(node)}: {why}" for node, why in schema.faults(report)):
        more = f"\nThere are {len(faults) - 20:,} more." * (len(faults) > 20)
        raise InputError(f"Your unit's schema refuses these values:{''.join(list(faults)[:20])}{more}")
    if schema.unchecked_rules:
        notes.append(f"Only the unit can check {counted(schema.unchecked_rules, 'rule')} of its schema (xs:assert).")
    xml = etree.tostring(report, encoding="UTF-8", xml_declaration=True, pretty_print=True)
    return Report(xml, reason == narrative.text, notes)


def _fitted(text: str, longest: int | None) -> str:
    """All of it, or the whole paragraphs that fit and a word on the rest."""
    if longest is None or len(text) <= longest:
        return text
    start = text[: max(longest - len(CONTINUED), 0)].rpartition("\n\n")[0]
    return f"{start}\n\n{CONTINUED}".strip()


def _respell(schema: Schema, report: Node) -> list[str]:
    refused = {(node.tag, node.text) for node, _ in schema.faults(report) if node.text and not node.text.isascii()}
    for node in report.iter(*{tag for tag, _ in refused}) if refused else ():
        if (node.tag, node.text) in refused:
            node.text = anyascii(node.text)
    return sorted({text[:40] for _, text in refused})


def _told(gaps: Sequence[Gap]) -> Iterator[str]:
    """A line for each thing that is missing, however many lack it."""
    alike: dict[str, dict[str, None]] = defaultdict(dict)
    coded = {gap.name for gap in gaps if gap.key}
    for gap in gaps:
        alike[gap.name][f'"{gap.key}"' if gap.key else gap.of] = None
    return (f"{name}, for {few(list(whose), 8 if name in coded else 2)}" for name, whose in alike.items())


def _whose(node: Node) -> str:
    for around in node.iterancestors():
        if around.findtext("account", "").strip() or around.findtext("transactionnumber"):
            return around.findtext("account", "").strip() or f"transfer {around.findtext('transactionnumber')}"
    return "the report"
