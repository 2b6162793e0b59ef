"""A day at the desk, on one workspace that has run. The tests leave their verdicts behind, and run in order."""

import io
import json
import re
import shutil
import threading
import zipfile

import pytest
from desk_visitors import PASSWORD, Visitor, give_sign_in
from queue_ledgers import HOSTILE, accounts, loadable, town

from moneytrail import Workspace
from moneytrail.database import Database
from moneytrail.desk.app import create_app
from moneytrail.desk.roles import Role
from moneytrail.desk.serving import Listening, serving
from moneytrail.desk.state import Desk
from moneytrail.runs import Queue
from moneytrail.tracing.result import Trace

PEOPLE = {"ann": Role.ANALYST, "ben": Role.APPROVER, "cai": Role.AUDITOR, "dee": Role.ADMINISTRATOR}
# Who may use each view, written out apart from the code's own marks. Any other is for all four.
ONLY = {
    "ann ben dee": "alerts.act cases.gather cases.act cases.attach cases.dossier cases.goaml customers.judge_link "
    "customers.statement",
    "ben dee": "alerts.approve cases.review",
    "ben cai dee": "oversight.audit oversight.verify oversight.looks oversight.month oversight.coverage",
    "dee": "data.receive data.preview data.load data.run data.unload data.goaml data.save_goaml "
    "people.people people.add people.reset people.change",
}
OPEN_TO_ALL = ("_asset", "signing_in.enter", "signing_in.form", "signing_in.sign_in")


@pytest.fixture(scope="module")
def ran(shared_server, tmp_path_factory):
    uri, ledger = shared_server.start().uri, town()
    admin = Database(uri, "neo4j", shared_server.password)
    admin.query("MATCH (n) DETACH DELETE n", write=True)
    admin.close()
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("NEO4J_PASSWORD", shared_server.password)
        patch.setattr(Workspace, "report", lambda _: None)  # the queue's tests read report.html
        with Workspace(tmp_path_factory.mktemp("desk"), uri=uri) as workspace:
            named = accounts(ledger).set_index("account")
            named.loc["P020", "name"] = "Ayşe Yılmaz-Müller"  # noqa: RUF001
            workspace.run(loadable(ledger), accounts=named.reset_index(), window="month")
            yield workspace


@pytest.fixture(scope="module")
def desk(ran):
    desk = Desk(ran)
    for name, role in PEOPLE.items():
        give_sign_in(desk, name, role)
    yield desk
    desk.close()


@pytest.fixture(scope="module")
def team(desk):
    app = create_app(desk)
    visitors = {name: Visitor(app) for name in PEOPLE}
    for name, visitor in visitors.items():
        visitor.sign_in(name)
    return visitors


@pytest.fixture(scope="module")
def loop(ran):
    return ran.alerts(typology="cycle").iloc[0]


@pytest.fixture(scope="module")
def fan(ran):
    return ran.alerts(typology="fan-in").iloc[0]


def listed(visitor, query):
    return visitor.page(f"/alerts?{query}").xpath("//*[@id='queue']//*[@name='alert']/@value")


def test_every_role_meets_every_route(desk, team, monkeypatch):
    app = team["ann"].client.application
    allowed = {endpoint: names.split() for names, endpoints in ONLY.items() for endpoint in endpoints.split()}
    tokens = {name: visitor.form("/password", "/password") for name, visitor in team.items()}
    for rule in (rule for rule in app.url_map.iter_rules() if rule.endpoint not in OPEN_TO_ALL):
        reached = lambda **_: "reached"  # noqa: E731
        vars(reached).update(vars(app.view_functions[rule.endpoint]))
        path, method = rule.build(dict.fromkeys(rule.arguments, "x"))[1], min(rule.methods - {"HEAD", "OPTIONS"})
        with monkeypatch.context() as patch:
            patch.setitem(app.view_functions, rule.endpoint, reached)
            got = {name: one.client.open(path, method=method, data=dict(tokens[name])) for name, one in team.items()}
            stranger = Visitor(app).client.open(path, method=method)
        expected = {name: 200 if name in allowed.get(rule.endpoint, PEOPLE) else 403 for name in PEOPLE}
        assert {name: response.status_code for name, response in got.items()} == expected, rule
        assert stranger.status_code == (303 if method == "GET" else 403), rule


def test_the_queue_is_searched_filtered_and_paged_on_the_server(ran, team, loop, fan, monkeypatch):
    ann, ids = team["ann"], ran.alerts().id.tolist()
    assert ann.get("/alerts").request.path == f"/alerts/{ids[0]}"
    for text, alert in (
        ("YILMAZ", fan),
        ("yilmaz mueller", fan),
        ("muller ayse", fan),
        (loop.id, loop),
        (loop.transfers[2], loop),
    ):
        assert listed(ann, f"q={text}") == [alert.id]
    assert ann.page("/alerts?q=p034").xpath("//mark/text()") == ["P034"]
    assert listed(ann, "typology=cycle") == [loop.id]
    assert "No alert matches" in ann.text("/alerts?q=nobody+at+all")
    monkeypatch.setattr("moneytrail.desk.pages.alerts.A_PAGE", 1)
    assert [listed(ann, f"page={number}") for number in (1, 2)] == [ids[:1], ids[1:2]]
    for path, status in (("/alerts/A-0000000000", 404), ("/alerts?band=x", 400), ("/alerts?page=x&_external=1", 200)):
        assert ann.get(path).status_code == status


def test_the_graph_opens_accounts_narrows_the_time_and_finds_paths(team):
    def drawn(query):
        elements = json.loads(team["cai"].page(f"/graph?{query}").get_element_by_id("graph").get("data-elements"))
        return [one["data"]["label"] for one in elements if "position" in one]

    once, twice = drawn("open=P020"), drawn("open=P020&open=P020")
    [more], [fewer] = ([int(one.split()[0]) for one in labels if "more payer" in one] for labels in (once, twice))
    assert more - fewer == len(twice) - len(once) == 6
    assert "P034" in set(once) - set(drawn("open=P020&until=2024-02-01"))
    assert {"P003", "P004"} <= set(drawn("forward=P001&since=2024-02-10&until=2024-02-13"))
    assert "→ 59,500 EUR on 2024-02-10 → P003" in team["cai"].text("/graph?between=P001&between=P004")
    assert "59,500" not in team["cai"].text("/graph?between=P001&between=P004&until=2024-02-09")


def test_a_large_rings_lesser_accounts_are_one_box_until_they_are_asked_for(team, fan, monkeypatch):
    monkeypatch.setattr("moneytrail.desk.picture.CROWDED", 5)
    folded, whole = (team["cai"].page(f"/graph?alert={fan.id}{more}") for more in ("", "&unfolded=1"))
    few, all_ = (
        [one["data"] for one in json.loads(page.get_element_by_id("graph").get("data-elements")) if "position" in one]
        for page in (folded, whole)
    )
    [count] = [int(one["label"].split()[0]) for one in few if "smaller payers" in one["label"]]
    assert len(few) - 1 + count == len(all_)
    assert len(folded.xpath("//tbody/tr")) == len(whole.xpath("//tbody/tr"))


def test_a_verdict_on_a_page_that_is_out_of_date_is_refused(ran, team, loop):
    ann, ben, page = team["ann"], team["ben"], f"/alerts/{loop.id}"
    anns, bens = ann.form(page, "/alerts"), ben.form(page, "/alerts")
    assert ann.send("/alerts", anns, action="suspicious", note="").status_code == 400
    assert ann.send("/alerts", anns, action="suspicious", note="x", version=f"{loop.id} 9999").status_code == 409
    assert ann.send("/alerts", anns, action="inconclusive", note=HOSTILE).status_code == 303
    refused = ben.send("/alerts", bens, action="suspicious", note="Round trip")
    assert (refused.status_code, "ann changed" in refused.text) == (409, True)
    ben.send("/alerts", ben.form(page, "/alerts"), action="suspicious", note="Round trip")
    assert ran.audit(loop.id).query("kind == 'decision'")[["by", "login"]].to_numpy().tolist() == [
        ["ann", "desk"],
        ["ben", "desk"],
    ]
    assert [loop.id in listed(ann, f"show={shelf}") for shelf in ("due", "suspicious")] == [False, True]
    text = ann.text(page)
    assert ("The verdict that stands, by ben" in text, "inconclusive (superseded) ann" in text) == (True, True)


def test_a_long_suppression_is_only_a_proposal_until_a_colleague_approves(team, fan):
    ann, ben, page = team["ann"], team["ben"], f"/alerts/{fan.id}"
    ann.send("/alerts", ann.form(page, "/alerts"), action="suppress", note="A charity drive", until="200d")
    text = ben.text(page)
    assert ("awaits approval. The reason given: A charity drive" in text, "Suppressed until" in text) == (True, False)
    ben.send("/approvals", ben.form(page, "/alerts"))
    assert re.search(r"Suppressed until [-\d]{10}, by ann on [-\d]{10}: A charity drive", ann.text(page))
    ann.send("/alerts", ann.form(page, "/alerts"), action="unsuppress", note="It was not")
    assert "Suppressed until" not in ann.text(page)


def test_an_accounts_suppression_is_approved_and_ended_at_the_desk(ran, team, fan):
    ann, ben, page = team["ann"], team["ben"], f"/alerts/{fan.id}"
    ran.suppress("P020", "A charity drive", "200d")
    ben.send("/approvals", ben.form("/approvals", "/approvals"))
    assert listed(ann, "show=suppressed") == [fan.id]
    ann.send("/alerts", ann.form(page, "/alerts"), action="unsuppress", note="It was not")
    assert (ran.suppressions().empty, listed(ann, "show=suppressed")) == (True, [])


def test_a_trace_knows_the_bank_that_the_run_recognised(team, monkeypatch):
    banks, trace = [], Trace.of
    monkeypatch.setattr("moneytrail.runs.read_queue", lambda _: Queue(run="", at=None, our_bank="North"))
    monkeypatch.setattr(Trace, "of", lambda db, request, bank: banks.append(bank) or trace(db, request, None))
    for path in ("/trace?account=P001", "/graph?forward=P001"):
        team["cai"].page(path)
    assert banks == ["North", "North"]


def test_a_case_goes_from_the_graph_to_its_filing(ran, team, loop):
    ann, ben, dee, case = team["ann"], team["ben"], team["dee"], "/cases/CASE-1"
    flows = ann.page(f"/graph?alert={loop.id}").xpath("//*[@name='flow']/@value")
    assert ann.send("/cases", flow=flows, note="From the graph", title=HOSTILE).location == case
    for fields in (
        {"action": "subject", "who": "P002"},
        {"action": "exclude", "transfer": loop.transfers[-1]},
        {"action": "suspicious"},
        {"action": "narrative", "text": f"The money went round [rows 1-5].\n\n{HOSTILE}"},
    ):
        assert ann.send(case, ann.form(case, case), note=HOSTILE, **fields).status_code == 303
    early = ben.form(case, case)
    ann.send(f"{case}/attachments", file=(io.BytesIO(b"<script>1</script>"), "letter.html"))
    assert ben.send(f"{case}/approval", early, action="approve").status_code == 409  # he has not seen the letter
    letter = ben.get(ben.page(case).xpath("//a[contains(@href, '/attachments/')]/@href")[0])
    assert (letter.data, letter.mimetype) == (b"<script>1</script>", "application/octet-stream")
    assert "CASE-1" in dee.text("/approvals")
    approval = ben.send(f"{case}/approval", ben.form(case, case), action="approve")
    assert approval.status_code == 303, approval.text
    ann.send(case, ann.form(case, case), action="file", reference="FIU-1")
    row = ran.cases(status="filed").iloc[0]
    assert (row.approved_by, row.filing_reference, row.transfers) == ("ben", "FIU-1", loop.transfers[:-1])
    assert any(
        name.endswith(".html") for name in zipfile.ZipFile(io.BytesIO(ann.send(f"{case}/dossier").data)).namelist()
    )


def test_a_case_in_which_everyone_had_a_hand_can_be_finished_unchecked(ran, team):
    def offers_it():
        return bool(team["ann"].page(case).xpath("//*[@name='alone']"))

    case = team["ann"].send("/cases", id="P020", note="A charity?").location
    team["ben"].send(case, action="suspicious", note="No charity")
    assert not offers_it()
    team["dee"].send(case, action="subject", who="P034")
    assert offers_it()
    team["ann"].send(case, action="close", note="It was one", alone="1")
    assert ran.cases(status="closed").checked.tolist() == ["Nobody else checked it"]


def test_the_ledgers_text_stays_text_on_every_page(team, loop):
    paths = [f"/alerts/{loop.id}", f"/graph?alert={loop.id}", f"/transfer?id={loop.transfers[0]}", "/account?id=P002"]
    paths += [f"/cases/CASE-1{part}" for part in ("", "/transfers", "/narrative")] + ["/cases?status=all", "/audit"]
    paths += ["/search?q=window.broken", "/trace?account=P001", "/customers", f"/communities/{loop.communities[0]}"]
    for path in paths:
        page = team["dee"].page(path)
        assert "</td><script>" in page.text_content(), path
        assert page.xpath("//img[@src] | //script[not(@src)] | //style") == [], path
    for path in ("/communities", "/links", "/data", "/people", "/month", "/coverage", "/shifts", "/data/goaml"):
        assert not re.search(r"`|moneytrail [a-z]+ -| --[a-z]", team["dee"].text(path)), path


def test_the_log_is_paged_and_the_month_follows_the_verdicts(ran, team, loop, monkeypatch):
    monkeypatch.setattr("moneytrail.desk.pages.oversight.A_PAGE", 3)
    for about in ("", loop.id):
        pages = (team["cai"].page(f"/audit?about={about}&page={number}") for number in (1, 2))
        numbers = [int(text) for page in pages for text in page.xpath("//tbody/tr/td[1]/text()")]
        assert numbers == ran.audit(about or None).number.tolist()[::-1][:6]
    month = team["cai"].page("/month")
    tiles = dict(zip(month.xpath("//dt/text()"), month.xpath("//dd/text()"), strict=True))
    assert (tiles["Backlog"], tiles["Filed"]) == (str(len(ran.alerts())), "1")


def test_looks_are_logged_while_the_log_is_held_and_sealed_later(ran, desk, team, monkeypatch):
    with ran.session.log().writing():
        look = threading.Thread(target=team["cai"].get, args=("/account?id=P077",))
        look.start()
        look.join(30)
        assert not look.is_alive()
    for _ in ("in the journal", "in the log"):
        assert team["ben"].page("/looks?who=P077").xpath("//tbody/tr[1]/td[2]/bdi/text()") == ["cai"]
        desk.seal()
    everything = desk.journal.looks(ran.db, [], 10_000)
    desk.journal.note_look("cai", "alert", "A-1")
    desk.seal()
    monkeypatch.setattr("moneytrail.desk.journal.BATCHES_A_READ", 1)
    assert desk.journal.looks(ran.db, [], 10_000)[1:] == everything
    assert ran.verify_audit().intact.item()
    stored = ran.query("MATCH (one:SignIn) RETURN properties(one) AS one").one
    assert {one["name"]: one for one in stored}["cai"] == {"name": "cai", "role": "auditor", "disabled": False}


def test_an_analyst_clears_an_alert_by_keyboard_in_chromium(ran, desk, fan):
    playwright = pytest.importorskip("playwright.sync_api")
    if not (chromium := shutil.which("chromium")):
        pytest.skip("Chromium is not installed")
    requests, errors, expect = [], [], playwright.expect
    with serving(ran, Listening(port=0)) as served, playwright.sync_playwright() as driver:
        page = driver.chromium.launch(executable_path=chromium).new_page(viewport={"width": 1280, "height": 720})
        page.on("request", lambda request: requests.append(request.url))
        page.on("pageerror", lambda error: errors.append(error))
        page.on("console", lambda message: "Content Security" in message.text and errors.append(message.text))
        page.goto(f"{served.address}/alerts?show=all")
        page.fill("[name=name]", "ann")
        page.fill("[name=password]", PASSWORD)
        page.keyboard.press("Enter")
        ids, shown = ran.alerts(status="all").id.tolist(), page.locator(".alert")
        page.wait_for_url(f"**/{ids[0]}*")
        page.keyboard.press("j")
        expect(shown).to_have_attribute("data-id", ids[1])
        page.go_back()
        expect(shown).to_have_attribute("data-id", ids[0])

        page.goto(f"{served.address}/alerts/{fan.id}")
        page.keyboard.press("s")
        page.keyboard.press("Enter")
        expect(page.locator("#problem")).to_contain_text("note")
        page.keyboard.type("Fourteen strangers in three days")
        page.keyboard.press("Enter")
        expect(page.locator("#done")).to_contain_text(f"{fan.id}: suspicious")

        page.set_viewport_size({"width": 640, "height": 360})  # 200% zoom
        page.goto(f"{served.address}/alerts?show=all")
        expect(page.locator(".row").first).to_be_in_viewport(ratio=1)
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
        page.keyboard.press("g")
        expect(page.locator("#pick")).to_be_focused()
        for key in ("ArrowDown", "Escape", "n"):
            page.keyboard.press(key)
        expect(page.locator("[data-opens]:visible")).to_have_count(1)
        expect(page.get_by_label("Why")).to_be_focused()
        assert page.evaluate("window.broken") is None
    assert ran.show(fan.id).status.item() == "suspicious"
    assert (errors, [url for url in requests if not url.startswith(served.address)]) == ([], [])
