"""The manual's examples, run in order on a small bank that has the names which they use."""

import re
import runpy
import shlex
from pathlib import Path

import pandas as pd
import pytest
from queue_ledgers import accounts, loadable, town

from moneytrail import MoneytrailError, Workspace
from moneytrail.cli import command
from moneytrail.flows.rings import typology
from moneytrail.scenarios.describing import _OF_SEVERAL
from moneytrail.scenarios.library import BUILT_IN

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
# These need another server, machine or person, or take minutes. They are parsed here, and run by tests of their own.
ONLY_PARSED = re.compile(
    r"moneytrail (db|desk|demo|train|correct|unload|learn|evaluate|link |case goaml)|--uri|--scheduler|--hash|-layout"
)


def commands(page):
    found = re.findall(r"(?m)^(?: {4,}|\$ )(moneytrail .*)$", page.read_text("utf-8").replace("\\\n", ""))
    lines = [part for line in found for part in line.split(" && ")]
    return [re.sub(r" > \S+$| \[PATH\]|\.\.\.", "", line.split("  #")[0].rstrip()) for line in lines]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_command_parses_and_every_link_leads_somewhere(page):
    for line in commands(page):
        found, words = command(), shlex.split(line)[1:]
        while words and words[0] in getattr(found, "commands", {}):
            found = found.commands[words.pop(0)]
        _, left, _ = found.make_parser(found.context_class(found)).parse_args(words)
        assert not left, line
    for target, _, anchor in (
        link.partition("#") for link in re.findall(r"\]\((?!http)(\S+?)\)", page.read_text("utf-8"))
    ):
        linked = page.parent / target if target else page
        assert linked.exists()
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)$", linked.read_text("utf-8").lower())
            assert anchor in [re.sub(r"[^\w -]", "", heading).replace(" ", "-") for heading in headings]


def test_the_references_are_up_to_date():
    for page, write in runpy.run_path(str(ROOT / "docs/reference.py"))["PAGES"].items():
        assert (ROOT / "docs" / page).read_text("utf-8") == write(), "Run `make reference`."


def test_the_index_has_every_page_and_each_typology_its_picture():
    index, shown = ((ROOT / "docs" / page).read_text("utf-8") for page in ("README.md", "typologies.md"))
    assert [page.name for page in PAGES if f"({page.name})" not in index] == ["README.md"] * 2
    of_flows = {
        name for key, name in vars(typology).items() if re.fullmatch("[A-Z][A-Z_]+", key) and isinstance(name, str)
    }
    named = of_flows | {one.typology for one in BUILT_IN.values()} | set(_OF_SEVERAL.values())
    assert named - set(re.findall(r"!\[(.*?)\]", shown)) == {typology.CORRIDOR}  # it shares a picture


def write_files():
    rows = town()
    ids = {"P020": "AC04711", "P021": "AC00815", "P001": "8000E1230"}
    customers = accounts(rows).replace({"account": ids}).set_index("account")
    customers = customers.assign(name=customers.index, customer_id="K" + customers.index, sector=customers.bank.str[-1])
    customers["country"] = ["DE", "FR", "NL"] * (len(customers) // 3) + ["IR"] * (len(customers) % 3)
    customers = customers.assign(residence=customers.country, risk_class="low")
    known = {"name": "Jürgen Müller", "customer_id": "K00417", "address": "Hafengasse 7", "date_of_birth": "1970-02-01"}
    for column, value in known.items():
        customers.loc["AC04711", column] = value
    customers.to_csv("customers.csv")
    rows = rows.replace({"sender": ids, "receiver": ids})
    funnel = rows[rows.scheme == "funnel"]
    rows.loc[funnel.index[1], "transaction_id"] = "T-1042"
    onward = funnel[-1:].assign(sender="AC04711", receiver="AC00815", amount=300_000, transaction_id="T-1043")
    rows = pd.concat([rows, onward.assign(timestamp=onward.timestamp + pd.Timedelta(hours=1))], ignore_index=True)
    for name in ("ledger.csv", "transfers.csv", "today.csv"):
        loadable(rows).to_csv(name, index=False)
    loadable(rows).rename(columns={"sender": "Auftraggeber"}).to_csv("export.csv", index=False)
    pd.DataFrame({"name": ["Viktor Zhelezniakov"]}).to_csv("sanctions.csv", index=False)
    for name in ("narrative.txt", "letter.pdf"):
        Path(name).write_text("Jürgen Müller received fourteen large payments within four days.", "utf-8")
    return loadable(rows)


def test_the_examples_run(workspace, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MONEYTRAIL_WORKSPACE", str(workspace.folder))
    monkeypatch.setattr("moneytrail.Workspace", lambda folder=None, **more: Workspace(**more), raising=False)
    transfers = write_files()
    workspace.run("ledger.csv", accounts="customers.csv", window="month", watchlist="sanctions.csv")
    alert, any_alert = workspace.alerts(account="AC04711").id[0], r"A-[0-9a-f]{10}|ALERT"
    names = {"ACCOUNT": "AC00815", "CUSTOMER": "K00417", "ID": "T-1042"}
    names |= {"2022-02": "2024-02", "2022-06": "2024-03", "2027-06-30": "90d", r"--on 2027-\d\d-\d\d": "--on today"}

    def filled(text):
        for placeholder, name in names.items():
            text = re.sub(rf"(?<![\w-])({placeholder})\b", name, text)
        return text

    failures, tried = [], set()
    for page in (page for page in PAGES if page.name != "commands.md"):
        names[any_alert] = workspace.alerts().id[0] if page.name == "decisions.md" else alert  # it needs an open one
        for line in (filled(line) for line in commands(page) if not ONLY_PARSED.search(line)):
            if line not in tried and (outcome := cli(workspace, *shlex.split(line)[1:])).code:
                failures.append(f"{page.name}: {line}: {outcome.err}")
            tried.add(line)
        scope = {"workspace": workspace, "transfers": transfers}
        for code in re.findall(r"(?s)```python\n(.*?)```", page.read_text("utf-8")):
            try:
                exec(filled(code), scope)
            except MoneytrailError as error:
                failures.append(f"{page.name}: {error}")
    assert not failures, "\n".join(failures)
