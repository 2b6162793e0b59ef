import csv
import json
import re
import shlex
import sys
from hashlib import sha256

import lxml.html
import openpyxl
import pandas as pd
import pytest
from casework_fixtures import GIFT, HOSTILE, QUEUE, RING, show_queue, stored_states

from moneytrail.audit.log import RECEIPTS
from moneytrail.cases import material
from moneytrail.cases.labels import verdict_labels
from moneytrail.errors import ConflictError, MoneytrailError
from moneytrail.ledger import search


def labels(workspace):
    return {transfer.id: label for transfer, label in verdict_labels(workspace.db).items()}


def selected(rows):
    return rows.transfers[0]


def test_a_case_from_alert_to_filing(desk, cli):
    def refused(*arguments):
        outcome = cli(desk, "case", *arguments)
        assert outcome.code == 1
        return outcome.err

    assert cli(desk, "case", "open", RING, "--subject", "K-1", "--due", "2024-01-31", "--title", HOSTILE).code == 0
    listed = cli(desk, "case", "list").out
    assert "2024-01-31 (overdue)" in listed
    assert "\x1b" not in listed + cli(desk, "case", "show", "1").out
    assert selected(desk.exclude_from_case(1, "K-3", reason="A notary")) == ["t1", "t3"]
    assert "c, which is excluded" in refused("add", 1, "--transfer", "t2", "--reason", "x")
    assert "no account or transfer 't9'" in refused("exclude", 1, "t9", "--reason", "x")
    row = desk.add_to_case(1, transfers="t7", reason="Same parties")
    assert row.totals[0] == "38,800.10 EUR"
    desk.decide("CASE-1", "suspicious", "Passed straight on")
    assert stored_states(desk) == {RING: "suspicious", GIFT: "open"}
    assert labels(desk) == {"t1": True, "t3": True, "t7": True}

    assert "approval" in refused("file", 1, "--reference", "R-1")
    desk.update_case(1, assignee="ben")
    assert "worked on it" in refused("approve", 1, "--by", " ANN ")
    assert "its assignee" in refused("approve", 1, "--by", "ben")
    desk.approve_case(1, by="cy")
    assert desk.note_case(1, HOSTILE).status[0] == "approved"
    assert desk.exclude_from_case(1, "t7", reason="A documented loan").status[0] == "open"
    desk.approve_case(1, by="cy")
    assert "future" in refused("file", 1, "--reference", "R-1", "--on", "3d")
    desk.file_case(1, reference="R-1", on="2024-05-02")
    assert "is filed" in refused("exclude", 1, "t1", "--reason", "x")

    case = desk.case("case-1")
    assert (case["approved_by"], case["filed_on"], case["filing_reference"]) == ("cy", "2024-05-02", "R-1")
    assert case["subject_accounts"] == {"Jürgen Müller (K-1)": ["a", "a2"]}
    assert HOSTILE in [entry["note"] for entry in case["notes"]]
    assert desk.cases().empty
    assert desk.reopen_case(1, reason="More came").approved_by[0] is None
    assert selected(desk.add_to_case(1, "c", reason="Not a notary")) == QUEUE[RING]
    assert desk.verify_audit().intact[0]


def test_cases_open_from_people_and_traces_and_keep_their_transfers(desk, cli, monkeypatch):
    person = desk.open_case("muller jurgen", since="2024-03-15", until="2024-03-31")
    assert (selected(person), person.subjects[0]) == (["t8", "t6", "t7"], ["Jürgen Müller (K-1)"])
    [traced] = json.loads(cli(desk, "case", "open", "--trace", "--transfer", "t1", "--format", "json").out)
    assert traced["transfers"] == ["t1", "t3"]
    assert desk.name_subject(2, "A. Nother", accounts=["d"]).subjects[0] == ["A. Nother"]
    assert desk.name_subject(2, "d", remove=True).subjects[0] == []
    monkeypatch.setattr(material, "MOST_TRANSFERS", 3)
    with pytest.raises(MoneytrailError, match="at most"):
        desk.open_case("a")
    with pytest.raises(MoneytrailError, match="Name an alert"):
        desk.open_case()
    desk.unload(1)
    assert desk.case_transfers(1).amount.tolist() == [100, 10, 20000]
    assert len(desk.cases()) == 2


def test_one_holder_is_one_subject_however_they_are_named(desk):
    whole = {"Jürgen Müller (K-1)": ["a", "a2"]}
    desk.open_case("a", "a2")
    assert desk.case(1)["subject_accounts"] == desk.statement("a", "a2").attrs["people"] == whole
    desk.name_subject(1, "a2")
    desk.name_subject(1, "His wife", accounts="a")
    assert desk.case(1)["subject_accounts"] == whole | {"His wife": ["a"]}
    desk.open_case("a")
    assert desk.name_subject(2, "a2").subjects[0] == list(whole)


def test_verdicts_keep_to_what_a_case_holds(desk):
    desk.decide([RING, GIFT], "dismissed", "Known")
    desk.open_case(RING)
    desk.exclude_from_case(1, "t4", reason="Unrelated")
    assert labels(desk) == dict.fromkeys(["t1", "t2", "t3", "t5"], False)
    show_queue(desk, {RING: [*QUEUE[RING], "t7"]})
    desk.decide("CASE-1", "suspicious", "After all")
    assert stored_states(desk) == {RING: "dismissed reopened"}  # no one has looked at t7
    assert labels(desk) == {"t1": True, "t2": True, "t3": True, "t5": False}


def test_find(desk, cli, monkeypatch):
    for text, expected in {
        "müller": ["a", "a2"],
        "MUELLER, Juergen": ["a", "a2"],
        "mull": ["a", "a2"],
        "will obrien": ["b"],
        "o'brien ostergard": ["b"],
        "john smith": ["d", "e"],
        "k-3": ["c"],
        "小明": ["f"],
        "A2": ["a2"],
        "t4": ["t4"],
        "4711 INVOICE": ["t1"],
        HOSTILE: ["c", "t2"],
        ".* OR /": [],
        "a" * 40 + " " + "ae" * 20 + " Grundstücksverwaltungsgesellschaft": [],
        "*": ["t2"],
    }.items():
        assert desk.find(text).id.tolist() == expected, text
    assert desk.find("rent", since="2024-03-02T10:00").id.tolist() == ["t4"]
    with monkeypatch.context() as large:
        large.setattr(search, "QUICK_TO_READ", 0)
        assert "Add --references" in cli(desk, "find", "script").err
        assert desk.find("script", references=True).id.tolist() == ["c", "t2"]
        assert desk.find("loan").id.tolist() == ["t7"]
    printed = cli(desk, "find", "script").out
    assert r"\x1b[31m[bold]" in printed
    assert "\x1b" not in printed


def test_a_statement_is_all_of_one_person_and_no_one_else(desk, cli, tmp_path):
    rows = desk.statement("Jurgen Muller", since="2024-03-01", until="2024-03-31")
    assert dict(zip(rows.id, rows.direction, strict=True)) == {"t8": "own"} | dict.fromkeys(
        ["t1", "t2", "t6", "t7"], "out"
    )
    assert rows.attrs["totals"]["Sent"] == "38,910.30 EUR in 4 transfers"
    assert desk.statement("K-1", since="2024-04-01").direction.tolist() == ["in"]
    assert "2 different people (owner K-4; owner K-5)" in cli(desk, "statement", "John Smith").err
    desk.load(accounts=pd.DataFrame({"account": ["d", "e"], "date_of_birth": ["1950-01-31", "1990-12-24"]}))
    assert re.search("1950-01-31.*1990-12-24", cli(desk, "statement", "John Smith").err)
    assert "moneytrail find" in cli(desk, "statement", "Müller").err
    outcome = cli(desk, "statement", "a", "--since", "2020-01-01", "--output", tmp_path / "a.csv")
    assert "covers only 2024-03-01 to 2024-04-01" in outcome.err
    assert pd.read_csv(tmp_path / "a.csv").counterparty_name[1] == f"'{HOSTILE}"


def test_show_gives_an_accounts_totals_names_and_local_times(desk, cli):
    desk.remember(timezone="Asia/Tokyo")
    printed = cli(desk, "show", "b").out
    assert re.search(r"received +29,510.10 EUR\nsent +9,300 EUR", printed)
    assert re.search(r"2024-03-01 18:00.*Jürgen Müller", printed)
    assert "3 of its 4 transfers" in cli(desk, "show", "b", "--limit", 3).err


def test_what_is_handed_out_says_whose_it_is_and_is_in_the_log(desk, tmp_path):
    files = [tmp_path / name for name in ("police.xlsx", "police.html")]
    for file in files:
        desk.statement("K-1", since="2024-03-01", until="2024-03-31", output=file, recipient="Police, file 7/24")
    assert pd.read_excel(files[0], engine="openpyxl").holder.tolist() == ["Jürgen Müller (K-1)"] * 5
    heading = dict(pd.read_excel(files[0], "statement", engine="openpyxl").to_numpy().tolist())
    page = lxml.html.fromstring(files[1].read_text())
    assert not page.xpath("//script")
    for name, text in {
        "Account holder": "Jürgen Müller (K-1)",
        "Date of birth": "1970-02-01",
        "Period": "2024-03-01 to 2024-03-31",
        "Sent": "38,910.30 EUR in 4 transfers",
    }.items():
        assert heading[name] == text in page.text_content()
    desk.export("csv", tmp_path / "out.csv", id="K-1")
    assert pd.read_csv(tmp_path / "out.csv").payments.tolist() == [1] * 6
    with pytest.raises(MoneytrailError, match="K-1 has: a, a2"):
        desk.browse("K-1")
    assert desk.audit("a2").what.tolist()[-1].endswith("2024-03-31: 5 transfers, for Police, file 7/24")
    assert desk.audit().what.tolist()[-1] == "exported K-1 as csv (transfers)"
    logged = desk.query("MATCH (e:Entry {kind: 'disclosure'}) RETURN e.digests[0] AS digest ORDER BY e.number").digest
    assert logged.tolist() == [sha256(file.read_bytes()).hexdigest() for file in (*files, tmp_path / "out.csv")]


def test_the_dossier_holds_the_narrative_its_rows_and_attachments_and_keeps_text_as_text(desk, cli, tmp_path):
    desk.open_case(RING, "K-1", "e", subjects=["K-1", "c"], note="an inside remark")
    desk.exclude_from_case(1, "e", reason="a bystander")
    desk.attach(1, b"%PDF", name="../letter.pdf")
    folder = tmp_path / "dossier"
    assert cli(desk, "case", "dossier", 1, "--output", folder).code == 0
    text = (folder / "narrative.txt").read_text()
    assert text == desk.narrative(1).text + "\n"
    with (folder / "transfers.csv").open(newline="") as file:
        rows = {int(row["row"]): row for row in csv.DictReader(file)}
    assert [row["id"] for row in rows.values()] == ["t1", "t2", "t3", "t4", "t8", "t6", "t7", "t9"]
    assert "reports 38,917.80 EUR [rows 1-8]" in text  # all that a paid, and f's 7.50: b and c only passed money on
    assert "Date of birth: 1970-02-01." in text
    assert (folder / "attachments/letter.pdf").read_bytes() == b"%PDF"
    files = [desk.folder / RECEIPTS, *(file for file in folder.rglob("*") if file.is_file())]
    assert {file.stat().st_mode & 0o777 for file in files} == {0o600}

    source = (folder / "dossier.html").read_text()
    page = lxml.html.fromstring(source)
    assert not page.xpath("//script")
    assert "<script>alert(1)</script>" in page.text_content()
    assert {link[1:] for link in page.xpath("//a[@class='cite']/@href")} <= set(page.xpath("//tr/@id"))
    assert not re.search("SMITH, John|bystander|inside remark", text + source + str(rows))
    assert not re.search("\x1b|\u202e", text + source)
    cells = [cell for row in openpyxl.load_workbook(folder / "transfers.xlsx").active for cell in row]
    assert {cell.data_type for cell in cells if str(cell.value).startswith("=cmd")} == {"s"}
    assert rows[2]["reference"] == rows[2]["receiver_name"] == f"'{HOSTILE}"

    assert "never overwrites" in cli(desk, "case", "dossier", 1, "--output", folder).err
    assert desk.dossier(1) != desk.dossier(1)


def test_only_a_complete_case_is_approved_and_the_approval_covers_its_very_text(desk, cli, tmp_path, monkeypatch):
    desk.open_case(RING)
    for step in (["approve", 1, "--by", "ben"], ["file", 1, "--reference", "R-1", "--alone"]):
        assert re.search("names no subject.*\n.*not been judged", cli(desk, "case", *step).err)
    assert cli(desk, "case", "subject", 1, "K-2", "K-3").code == 0
    desk.name_victim(1, payers=True)
    assert desk.case(1)["victims"] == ["a"]
    desk.decide("CASE-1", "suspicious", "Passed straight on")
    draft = desk.narrative(1)
    assert (draft.is_draft, desk.check_case(1)) == (True, [])

    desk.write_narrative(1, f"{draft.text}\n\nSee [rows 3-9]. [MISSING: the answer]", seen=draft.digest)
    assert re.search(r"blank for the answer.*\n.*cites \[rows 3-9\]", cli(desk, "case", "check", 1).out)
    with pytest.raises(ConflictError, match="no longer what you read"):
        desk.write_narrative(1, "A colleague's version", seen=draft.digest)
    editor = "import sys; open(sys.argv[1], 'w').write('They passed it on [rows 3-4].')"
    monkeypatch.setenv("VISUAL", shlex.join([sys.executable, "-c", editor]))
    assert cli(desk, "case", "narrative", 1, "--edit").code == 0
    assert not list(desk.folder.glob("narrative-*"))
    desk.add_to_case(1, transfers="t7", reason="Same parties")
    assert "changed since the narrative was written" in desk.check_case(1)[0]
    desk.write_narrative(1, desk.narrative(1).text)

    assert "no longer what you read" in cli(desk, "case", "approve", 1, "--by", "ben", "--seen", draft.digest).err
    assert desk.approve_case(1, by="ben", seen=desk.narrative(1).digest[:12]).status[0] == "approved"
    assert desk.attach(1, b"An answer", name="answer.txt").status[0] == "open"
    assert desk.approve_case(1, by="ben").checked[0] == "Approved by ben, whose name was not proven"
    assert desk.write_narrative(1, "Something else.").status[0] == "open"
    assert "--alone" in cli(desk, "case", "file", 1, "--reference", "R-1").err
    assert desk.file_case(1, reference="R-1", alone=True).checked[0] == "Nobody else checked it"
    assert "Nobody else checked it" in (desk.dossier(1) / "dossier.html").read_text()
    assert desk.show("b").cases[0][0]["filing_reference"] == "R-1"
    assert desk.verify_audit().intact[0]
    desk.db.query("MATCH (file:Attachment) SET file.content = $other", {"other": b"Another"}, write=True)
    assert "attachment of entry" in desk.verify_audit().problems[0][0]


def test_a_case_takes_an_alerts_suspects_and_an_approved_draft_stays_as_it_was(desk):
    show_queue(desk, {RING: QUEUE[RING]}, suspects=["a", "d"], roles=["source", "source", "source", "victim"])
    desk.open_case(RING)
    assert (desk.case(1)["subject_accounts"], desk.case(1)["victims"]) == ({"Jürgen Müller (K-1)": ["a", "a2"]}, ["d"])
    desk.decide("CASE-1", "suspicious", "Passed straight on")
    desk.approve_case(1, by="ben")
    approved = desk.narrative(1).text
    desk.remember(institution="Another Bank")
    assert desk.narrative(1).text == approved != desk.narrative(1, redraft=True).text
