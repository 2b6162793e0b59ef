"""The saved queries, Browser and the Bloom perspective, on one analysed workspace with a server of its own."""

import json
import shutil
import time
from itertools import pairwise
from pathlib import Path
from urllib.parse import urlsplit
from zipfile import ZipFile

import pandas as pd
import pytest
from hostile_ledger import MULES, NAME, SOURCE, hostile_ledger
from hypothesis import example, given, settings
from hypothesis import strategies as st

from moneytrail import Workspace
from moneytrail.browser import queries, styles
from moneytrail.patterns.shapes import PATTERNS

BLOOM_EXPORTS = Path(__file__).parents[3] / "shared/data/bloom"
UNLINKED = "MATCH (c:Community) WHERE NOT (c)--() RETURN c.id, c.size LIMIT 1"  # its members have later ones


@pytest.fixture(scope="module")
def analysed(tmp_path_factory):
    workspace = Workspace(tmp_path_factory.mktemp("explore"))
    try:
        workspace.run(hostile_ledger())
        yield workspace
    finally:
        workspace.stop()


@pytest.fixture(scope="module")
def ids(analysed):
    alert = analysed.alerts(account=SOURCE)["id"][0]
    case = analysed.open_case(alert, by="Analyst")["id"][0]
    community = analysed.communities(account="SINK")["id"][0]
    return {"alert": alert, "case_id": case, "community": community, "account": SOURCE, "other": "SINK"}


@pytest.fixture(scope="module")
def perspective(analysed):
    return json.loads(Path(analysed.export("bloom").file[0]).read_text())


def transfers(table):
    found = (one for shown in table.shown for one in getattr(shown, "relationships", ()))
    return sorted(one["id"] for one in found if one.type == "TRANSFER")


def test_queries_show_just_what_they_name(analysed, ids):
    def shown(id):
        return analysed.query(analysed.browse(id, open=False)["query"])

    def exported(id):
        return sorted(pd.read_parquet(analysed.export("parquet", id=id, tables="transfers").file[0])["id"])

    evidence = sorted(analysed.alerts(account=SOURCE).transfers[0])
    assert transfers(shown(ids["alert"])) == transfers(shown(ids["case_id"])) == evidence
    assert transfers(shown(ids["community"])) == exported(ids["community"])
    assert transfers(shown(SOURCE)) == exported(SOURCE)
    community = shown(ids["community"]).shown[0]
    assert community.labels == {"Community", styles.PATTERN_LABELS[community["pattern"]]}

    paths = analysed.query(queries.PATHS.cypher(), {"account": "SINK", "other": SOURCE})
    assert {path.nodes[1]["id"] for path in paths.shown} == {*MULES, "SINK"}
    assert (paths.at_most.iloc[0], paths.at_most.iloc[-1]) == (9407, 12.5)  # the small payment hides no route
    for path, at_most in zip(paths.shown, paths.at_most, strict=True):
        hops = path.relationships
        assert all(one["at"] <= two["at"] for one, two in pairwise(hops))
        assert at_most == min(hop["amount"] for hop in hops)
    assert analysed.query(queries.PATHS.cypher(), {"account": "SINK", "other": "p1"}).empty  # only through CASH


@settings(max_examples=25)
@given(st.lists(st.text() | st.text("\\u0027'\"&#;%+$ \n"), max_size=8))
@example(texts=[SOURCE, "\\u0027", "\\\\u0027 + 1", "\\", "$account", "😀"])
def test_any_text_is_one_string_in_cypher_and_in_a_link(analysed, texts):
    literals = ", ".join(map(queries.literal, texts))
    assert not set(literals) & set("&#;%+\n")
    assert analysed.query(f"RETURN [{literals}] AS texts").texts[0] == texts


def test_every_query_in_the_perspective_runs(analysed, ids, perspective):
    for phrase in perspective["templates"]:
        names = [parameter["name"][1:] for parameter in phrase["params"]]
        assert all(f"${name}" in phrase["text"] for name in names)
        found = analysed.query(phrase["cypher"], {name: ids[name] for name in names})
        assert len(found) or phrase["name"].startswith(("Top communities", "Indicator"))
        if phrase["name"] == "Top communities by collector":
            assert found.value[found["rank"] == 1].iloc[0] == analysed.communities().collector.max()
    nodes = analysed.query("MATCH (n) WHERE n.id IN $ids RETURN elementId(n) AS n", {"ids": list(ids.values())}).n
    assert len(perspective["sceneActions"]) == 11
    found = {
        action["name"]: analysed.query(action["cypher"], {"nodes": list(nodes)})
        for action in perspective["sceneActions"]
    }
    for name, shown in found.items():
        assert name.startswith("Indicator") or transfers(shown), name
    assert found["Indicator: collector"].shown[0]["id"] == "SINK"


def test_each_exported_indicator_gives_the_stored_value_and_its_account(analysed):
    [archive] = [file for file in analysed.export("browser").file if file.endswith("queries.zip")]
    community = analysed.communities(account="SINK").iloc[0]
    with ZipFile(archive) as zipped:
        for pattern in PATTERNS:
            query = zipped.read(f"moneytrail/indicator {pattern}.cypher").decode()
            rows = analysed.query(query, {"community": community.id})[["account", "value"]].to_numpy().tolist()
            holder = community.indicator_accounts.get(pattern)
            assert rows == ([[holder, community[pattern]]] if holder else [])


def fields(value, path=""):
    """Every place in a document, with the type of its value. The keys of `labels` and `stats` are data."""
    yield path, "number" if type(value) in (int, float) else type(value).__name__
    if isinstance(value, dict):
        for key, item in value.items():
            yield from fields(item, f"{path}.{'*' if path.endswith('labels') else key}")
    elif isinstance(value, list):
        for item in value:
            yield from fields(item, f"{path}[]")


@pytest.mark.skipif(not BLOOM_EXPORTS.is_dir(), reason="Bloom's own exports are absent")
def test_the_perspective_has_the_structure_of_real_ones(perspective):
    real = {file.stem: set(fields(json.loads(file.read_text()))) for file in BLOOM_EXPORTS.glob("*.json")}
    ours = set(fields(perspective))
    assert ours <= set.union(*real.values())
    in_all = set.intersection(
        *({path for path, _ in found} for name, found in real.items() if name != "fraud-detection")
    )
    assert {path for path in in_all if "stats" not in path} <= {path for path, _ in ours}


def test_someone_elses_server_gets_the_same_assets(workspace, cli):
    workspace.load(hostile_ledger())
    done = cli(workspace, "browse", SOURCE)
    assert len(transfers(workspace.query(done.out))) == len(MULES) + 2
    folder = workspace.folder / "exports"
    assert str(folder) in done.err
    assert len(ZipFile(folder / "queries.zip").namelist()) == len(queries.SAVED)
    assert "node.Flagged" in (folder / "style.grass").read_text()
    assert "Paths between two accounts" in (folder / "guide.html").read_text()


def test_browser_shows_it_in_colour_and_no_request_leaves_the_machine(analysed, ids):
    playwright = pytest.importorskip("playwright.sync_api", reason="playwright is not installed")
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("there is no chromium on PATH")
    link, password = analysed.browse(SOURCE, open=False)["link"], analysed.server.password
    assert password not in link
    colours = {style.label: style.colour for style in styles.NODES}
    outside = []

    def stop(route):
        outside.append(route.request.url)
        route.abort()

    def is_outside(url):
        return urlsplit(url).hostname != "localhost"

    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=chromium)
        page = browser.new_page(viewport={"width": 1400, "height": 1400})
        page.set_default_timeout(120_000)
        page.context.route(is_outside, stop)
        page.on("websocket", lambda socket: is_outside(socket.url) and outside.append(socket.url))

        def run():
            frames = page.get_by_test_id("frameCommand")
            before = frames.count()
            page.get_by_test_id("editor-Run").first.click()
            frames.nth(before).wait_for()
            return page.get_by_test_id("frame").first

        def fills(frame):
            frame.locator("g.node").first.wait_for()
            return {circle.get_attribute("fill") for circle in frame.locator("g.node circle.b-outline").all()}

        page.goto(link)
        page.get_by_text("Continue to Browser").click()
        page.get_by_test_id("password").fill(password)
        page.get_by_test_id("connect").click()
        page.get_by_text("A tour of your ledger").wait_for()
        page.get_by_test_id("rawParamData").wait_for()
        # Browser's content policy forbids the eval with which wait_for_function polls.
        deadline = time.monotonic() + 120
        while "Flagged" not in page.evaluate("localStorage['neo4j.grass'] ?? ''"):
            assert time.monotonic() < deadline, "Browser never took the style sheet"
            page.wait_for_timeout(100)
        account = run()
        assert {colours["Flagged"], colours["Alert"], colours["ScatterGather"]} <= fills(account)
        # Browser adds no relationship of its own between these nodes.
        assert (
            account.locator("g.relationship").count() == len(analysed.query(queries.query_for("account", SOURCE))) - 1
        )

        [[first, size]] = analysed.query(UNLINKED).to_numpy()
        page.locator("#monaco-main-editor").click()
        page.keyboard.insert_text(f"MATCH (c:Community {{id: '{first}'}}) RETURN c")
        nodes = run().locator("g.node")
        nodes.dispatch_event("dblclick")
        playwright.expect(nodes).to_have_count(1 + size, timeout=120_000)

        for _ in range(2):  # the tour has stayed in the sidebar, and the sign-in has set $alert
            page.get_by_test_id("guideNextSlide").dispatch_event("click")
        page.get_by_test_id("guidesDrawer").locator("pre.runnable").first.dispatch_event("click")
        frame = run()
        assert colours["Alert"] in fills(frame)
        frame.get_by_test_id("cypherFrameSidebarTable").click()
        frame.get_by_text(NAME[:15]).first.wait_for()
        assert not page.locator("img[src=x]").count()

        page.get_by_test_id("navigationFavorites").click()
        page.get_by_test_id("expandFolder-moneytrail").click()
        page.get_by_test_id("scriptTitle-Paths between two accounts").wait_for()
        browser.close()
    assert outside == []
