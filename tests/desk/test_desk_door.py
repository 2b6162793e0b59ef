"""Getting in, and the guards before every view. None of this needs a database."""

import io
import pickle
import re
import ssl
import stat
import subprocess
import time
import urllib.request
from pathlib import Path
from shutil import which
from urllib.parse import urlsplit

import pytest
from desk_visitors import PASSWORD, Visitor, give_sign_in
from hypothesis import given
from hypothesis import strategies as st

from moneytrail import Workspace
from moneytrail.database.server.local import LocalServer
from moneytrail.desk import door
from moneytrail.desk.app import create_app
from moneytrail.desk.jobs import Job
from moneytrail.desk.roles import Role
from moneytrail.desk.serving import Listening, serving
from moneytrail.desk.state import Desk
from moneytrail.desk.visit import own_path
from moneytrail.errors import Advised, InputError, NotFoundError, cause_of
from moneytrail.ledger.spelling import folded
from moneytrail.settings import read_settings


@pytest.fixture
def desk(tmp_path):
    return Desk(Workspace(tmp_path / "workspace"))


@pytest.fixture
def app(desk):
    return create_app(desk)


def is_in(visitor):
    return visitor.client.get("/password").status_code == 200


def test_only_the_link_lets_a_lone_user_in_and_only_until_people_have_names(desk, app):
    visitor, once = Visitor(app), desk.door.single_key()
    assert [visitor.get(f"/enter?key={key}").status_code for key in ("", "wrong", "é")] == [403] * 3
    assert not is_in(visitor)
    assert [Visitor(app).get(f"/enter?key={once}").status_code for _ in range(2)] == [200, 403]
    assert "No results yet" in visitor.text(f"/enter?key={desk.door.key}")
    assert visitor.send("/people", name="Ann", role="analyst").status_code == 400  # that would lock them out
    assert visitor.send("/people", name="Ann", role="administrator").status_code == 200
    desk.people.change("Ann", "test", disabled=True)
    assert (is_in(visitor), visitor.get(f"/enter?key={desk.door.key}").status_code) == (False, 403)


def test_a_first_password_must_be_replaced_and_none_is_stored(desk, app):
    first, visitor = desk.people.add("Jo Doe", Role.ANALYST, "test"), Visitor(app)
    visitor.sign_in(" jo  doe", first)
    assert visitor.client.get("/alerts").location == "/password"
    for old, new in ((first, "short"), (first, first), ("wrong", PASSWORD)):
        assert visitor.send("/password", old=old, new=new, again=new).status_code in (400, 403)
    visitor.send("/password", old=first, new=PASSWORD, again=PASSWORD)
    assert "No results yet" in visitor.text("/alerts")
    written = [file for file in desk.folder.rglob("*") if file.is_file()]
    assert not any(secret in file.read_text() for file in written for secret in (first, PASSWORD))
    [hashes] = (file for file in written if "$argon2id" in file.read_text())
    assert (hashes.parent.name, stat.S_IMODE(hashes.stat().st_mode)) == ("neo4j", 0o600)  # which no dump carries


@pytest.mark.parametrize("ending", ["sign-out", "reset", "disable", "pause"])
def test_a_seat_ends_for_every_copy_of_its_cookie(desk, app, ending, monkeypatch):
    give_sign_in(desk, "ann", Role.ANALYST)
    visitor, copy, name = Visitor(app), Visitor(app), app.config["SESSION_COOKIE_NAME"]
    visitor.sign_in("ann")
    copy.client.set_cookie(name, visitor.client.get_cookie(name).value)
    assert is_in(copy)
    later = time.time() + door.LONGEST_PAUSE + 1
    {
        "sign-out": lambda: visitor.send("/sign-out"),
        "reset": lambda: desk.people.reset("ann", "test"),
        "disable": lambda: desk.people.change("ann", "test", disabled=True),
        "pause": lambda: monkeypatch.setattr(time, "time", lambda: later),
    }[ending]()
    assert not is_in(copy)


def test_wrong_passwords_are_limited_for_that_name_alone(desk, app):
    for name in ("ann", "ben"):
        give_sign_in(desk, name, Role.ANALYST)
    assert [Visitor(app).sign_in("Ann", "wrong").status_code for _ in range(6)] == [403] * 5 + [429]
    assert [Visitor(app).sign_in(name).status_code for name in ("ann", "ben")] == [429, 303]


def test_a_request_needs_the_right_host_a_token_and_a_modest_size(desk, app):
    visitor = Visitor(app)
    response = visitor.get(f"/enter?key={desk.door.key}")
    assert "script-src 'self';" in response.headers["Content-Security-Policy"]
    assert response.headers["Cache-Control"] == "no-store"
    for path in ("/sign-in", f"/enter?key={desk.door.key}", "/assets/1/desk.js"):
        assert visitor.get(path, headers={"Host": "elsewhere.invalid"}).status_code == 400
    assert visitor.client.post("/people", data={"name": "Ann", "role": "administrator"}).status_code == 400
    assert visitor.send("/people", name="x" * 5 * 2**20, role="administrator").status_code == 413
    assert not desk.people.exist
    assert Visitor(app).client.post("/data/uploads", data={"transfers": (io.BytesIO(b"a"), "a.csv")}).status_code == 403


def test_a_dropped_file_stays_in_its_folder_whatever_it_is_called(desk, app):
    visitor = Visitor(app)
    visitor.get(f"/enter?key={desk.door.key}")
    visitor.send("/data/uploads", transfers=[(io.BytesIO(b"a"), name) for name in ("../../März.csv", "..", "März.csv")])
    assert sorted(file.name for file in desk.folder.glob(".uploads/*/transfers/*/*")) == [
        "März.csv",
        "März.csv",
        "file",
    ]


def test_a_dropped_file_is_mapped_and_its_questions_answered_before_it_can_be_loaded(desk, app):
    visitor, ledger = Visitor(app), b"Payer,Who gets it,Date,Amount\nA,B,01/02/2026,12.50\nB,C,03/04/2026,11\n"
    visitor.get(f"/enter?key={desk.door.key}")
    path = visitor.send("/data/uploads", transfers=(io.BytesIO(ledger), "day.csv")).location
    assert " day.csv has no column for receiver. Its columns are" in visitor.text(path)
    page = visitor.page(f"{path}?field=receiver&column=Who+gets+it")
    assert "disabled" in page.get_element_by_id("load").attrib
    answered = [visitor.page(answer) for answer in page.xpath("//a[contains(@href, 'answer=')]/@href")]
    assert [one.get_element_by_id("load").get("disabled") for one in answered] == [None, None]
    assert {re.search(r"2026-\d\d-\d\d", one.text_content())[0] for one in answered} == {"2026-02-01", "2026-01-02"}


def test_no_page_starts_the_database_before_or_during_a_first_load(desk, app, monkeypatch):
    visitor = Visitor(app)
    visitor.get(f"/enter?key={desk.door.key}")
    monkeypatch.setattr(LocalServer, "start", lambda _: pytest.fail("A page connected."))
    assert "has not analysed" in visitor.text("/alerts/A-0000000000")
    monkeypatch.setattr(LocalServer, "is_new", False)
    desk.jobs.last = Job("Loading", "ann", None, is_first=True)
    for path in ("/", "/account?id=1", "/cases/1", "/search?q=a", "/month"):
        assert "first run is under way" in visitor.text(path)
    assert "results once it has ended" in visitor.text("/data")
    desk.seal()


def test_goaml_is_set_up_on_a_page_that_can_name_no_file(desk, app):
    visitor, page, schema = Visitor(app), "/data/goaml", (Path(__file__).parents[1] / "cases/goaml.xsd").read_bytes()
    visitor.get(f"/enter?key={desk.door.key}")
    form = visitor.form(page, page)
    assert "a.xsd is not an XML schema" in visitor.send(page, form, schema=(io.BytesIO(b"no"), "a.xsd")).text
    visitor.send(page, form, schema=(io.BytesIO(schema), "a.xsd"), values='rentity_id = 7\nschema = "other.xsd"')
    assert read_settings(desk.folder).goaml == {"rentity_id": 7, "schema": "goaml.xsd"}
    assert visitor.send(page, form, values="rentity_id = 8").status_code == 409


@given(st.lists(st.sampled_from(["Müller", "Yılmaz", "O'Brien", "Straße", "Åse", "Ebert", "Anna", "DE02"]), min_size=1))  # noqa: RUF001
def test_a_phrase_is_found_in_any_spelling_wherever_it_stands(names):
    text = folded(" ".join(["Joe", *names, "Eck"]))
    for table in ({"ü": "ue", "Å": "Aa", "'": ""}, {"ü": "u", "Å": "A", "ß": "ss"}):
        assert folded("-".join(names).translate(str.maketrans(table)).upper()) in text


def test_a_message_keeps_its_advice_apart_even_between_processes():
    for kind in (Advised, NotFoundError):
        message = pickle.loads(pickle.dumps(kind("There is no case '--9'.", "`moneytrail case list` lists them.")))
        assert str(message) == "There is no case '--9'. `moneytrail case list` lists them."
        assert cause_of(message) == "There is no case '--9'."


@given(st.text("/\\:.@\t\nab ", max_size=8))
def test_a_form_leads_nowhere_but_the_desk(text):
    as_a_browser_reads_it = urlsplit(own_path(text).replace("\\", "/"))
    assert (as_a_browser_reads_it.scheme, as_a_browser_reads_it.netloc) == ("", "")


def test_another_address_needs_tls():
    for wish in ({"address": "0.0.0.0"}, {"address": "192.0.2.1"}, {"names": ["desk.invalid"]}):
        with pytest.raises(InputError, match="only TLS"):
            Listening(**wish)


@pytest.mark.skipif(not which("openssl"), reason="OpenSSL is not installed")
def test_with_tls_the_cookie_is_for_tls_alone(tmp_path):
    certificate, key = tmp_path / "desk.pem", tmp_path / "desk.key"
    request = "openssl req -x509 -newkey ed25519 -nodes -subj /CN=desk -addext subjectAltName=IP:127.0.0.1"
    subprocess.run([*request.split(), "-out", certificate, "-keyout", key], check=True, capture_output=True)
    cookies = urllib.request.HTTPCookieProcessor()
    trust = urllib.request.HTTPSHandler(context=ssl.create_default_context(cafile=certificate))
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}), trust, cookies)
    with serving(Workspace(tmp_path / "workspace"), Listening(port=0, certificate=certificate, key=key)) as served:
        assert b"No results yet" in opener.open(served.link()).read()
    assert [(one.secure, one.has_nonstandard_attr("HttpOnly")) for one in cookies.cookiejar] == [(True, True)]
