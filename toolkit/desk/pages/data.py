"""Dropping files, seeing how they are read, loading them, and watching the run."""

import tomllib
from operator import methodcaller
from pathlib import Path

import tomlkit
from flask import Blueprint, request, url_for
from werkzeug import Response

from moneytrail.desk.people import awaits_first_load
from moneytrail.desk.roles import Right, needs, takes
from moneytrail.desk.uploads import KINDS, Reading, Upload, by_name, key_of
from moneytrail.desk.visit import argument, desk, done, field, here, looked_at, page, seat, workspace
from moneytrail.errors import ConflictError, InputError, cause_of
from moneytrail.filing.schema import Schema
from moneytrail.ledger.imports import stored_imports
from moneytrail.loaders.mapping.vocabulary import FIELDS
from moneytrail.runtime.files import replacing
from moneytrail.runtime.text import few
from moneytrail.settings import toml_value
from moneytrail.status import read_status
from moneytrail.workspace import Workspace

pages = Blueprint("data", __name__, url_prefix="/data")
LARGEST_UPLOAD = 4 * 2**30
OPTIONS = ("currency", "date_format", "decimal", "encoding", "sheet", "statement_of", "timezone", "base_currency")
CHOICES = ("negative", "positive", "overlap")
WORDS = ("debit_words", "credit_words", "booked_words", "skip")  # several, between commas
NUMBERS = {"scale": int, "max_rejected": float}
SCHEMA = "goaml.xsd"


@pages.get("")
@needs(Right.READ)
def data() -> str:
    session = workspace().session
    if desk().jobs.running or not session.has_database:  # a first load restarts the server
        return page("data.html", status=None, imports=[])
    return page("data.html", status=read_status(session), imports=stored_imports(session.db)[::-1], name_of=_name_of)


@pages.get("/progress")
@needs(Right.READ)
def progress() -> Response | str:
    return page("progress.html") if desk().jobs.running else done(then=url_for(".data"))


@pages.post("/uploads")
@needs(Right.ADMINISTER)
@takes(LARGEST_UPLOAD)
def receive() -> Response:
    upload = Upload.receive(desk().folder, {kind: list(filter(None, request.files.getlist(kind))) for kind in KINDS})
    return done(then=url_for(".preview", id=upload.folder.name))


@pages.get("/uploads/<id>")
@needs(Right.ADMINISTER)
def preview(id: str) -> str:
    """The corrections and answers are in the address."""
    if desk().jobs.has_the_database:
        raise ConflictError("The first load is under way. These files can be read once it has ended.")
    reading, files, problem = _reading(id), [], None
    try:
        files = reading.preview(workspace()).to_dict("records")
        problem = next((one["cause"] for one in files if isinstance(one["cause"], str)), None)
    except InputError as error:
        problem = error.cause
    found = {"reading": reading, "files": files, "problem": problem}
    return page("preview.html", id=id, **found, fields=FIELDS, key_of=key_of, name_of=_name_of)


@pages.post("/uploads/<id>")
@needs(Right.ADMINISTER)
def load(id: str) -> Response:
    reading = _reading(id)
    if field("action") == "discard":
        reading.upload.remove()
    else:
        title = f"Loading {few([file.name for file in reading.upload.files()])}"
        is_first = not desk().jobs.running and awaits_first_load(workspace().session)
        desk().jobs.start(title, seat().actor, reading, back=here(), is_first=is_first)
    return done(then=url_for(".data"))


@pages.post("/run")
@needs(Right.ADMINISTER)
def run() -> Response:
    desk().jobs.start("A run", seat().actor, Workspace.run)
    return done(then=url_for(".data"))


@pages.post("/unload")
@needs(Right.ADMINISTER)
def unload() -> Response:
    if not (number := request.form.get("import", type=int)):
        raise InputError("Choose the import to take back.")
    desk().jobs.start(f"Taking back import {number}", seat().actor, methodcaller("unload", number))
    return done(then=url_for(".data"))


@pages.get("/goaml")
@needs(Right.ADMINISTER)
def goaml() -> str:
    settings = workspace().settings
    return page(
        "goaml.html", schema=settings.goaml.get("schema"), institution=settings.institution, values=_goaml_values()
    )


@pages.post("/goaml")
@needs(Right.ADMINISTER)
def save_goaml() -> Response:
    session = workspace().session
    if field("before") != _goaml_values():
        raise ConflictError("Someone has changed these values since your page was drawn.")
    try:
        values = tomllib.loads(field("values"))
    except tomllib.TOMLDecodeError as error:
        raise InputError(f'Write each value as name = "text", or name = 123. {error}.') from None
    values.pop("schema", None)  # a page names no file of the machine
    if file := request.files.get("schema"):
        with replacing(session.folder / SCHEMA) as draft:
            file.save(draft)
            try:
                Schema(draft)
            except InputError as error:
                raise InputError(error.cause.replace(str(draft), file.filename or SCHEMA)) from None
    if schema := SCHEMA if file else session.settings.goaml.get("schema"):
        values["schema"] = schema
    session.remember(goaml=values, institution=field("institution") or None)
    looked_at("the goAML settings, and saved them", "")
    return done("Saved.")


@pages.app_template_filter("by_name")
def _by_name(message: str) -> str:
    return by_name(desk().folder, cause_of(message))


def _reading(id: str) -> Reading:
    options: dict[str, object] = {name: value for name in OPTIONS + CHOICES if (value := argument(name))}
    options |= {name: [word.strip() for word in text.split(",")] for name in WORDS if (text := argument(name))}
    options |= {
        name: number for name, kind in NUMBERS.items() if (number := request.args.get(name, type=kind)) is not None
    }
    options["keep_one_sided"] = bool(argument("keep_one_sided"))
    if field("save_layout"):
        options["save_layout"] = field("save_layout")
    typed = zip(request.args.getlist("field"), request.args.getlist("column"), strict=False)
    options["map"] = [*filter(None, request.args.getlist("map")), *("=".join(pair) for pair in typed if all(pair))]
    return Reading(Upload.named(desk().folder, id), options, request.args.getlist("answer"))


def _goaml_values() -> str:
    values = tomlkit.document()
    for name, value in workspace().settings.goaml.items():
        if name != "schema":
            values[name] = toml_value(value)
    return values.as_string().strip()


def _name_of(file: str) -> str:
    return Path(file).name
