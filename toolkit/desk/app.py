"""The web application, and the checks that every request passes before it reaches a view."""

import mimetypes
import secrets
from collections.abc import Sequence

from flask import Flask, current_app, g, render_template, request, session, url_for
from flask_wtf.csrf import CSRFError, CSRFProtect
from jinja2 import ChoiceLoader, PackageLoader, StrictUndefined
from werkzeug import Response
from werkzeug.exceptions import HTTPException, NotFound, RequestEntityTooLarge, SecurityError

from moneytrail import errors
from moneytrail.desk import visit
from moneytrail.desk.pages import alerts, cases, customers, data, graph, network, oversight, people, search, signing_in
from moneytrail.desk.roles import Right, needs
from moneytrail.desk.state import Desk
from moneytrail.reports.html import FILTERS
from moneytrail.runs import NoResultsError

LOOPBACK = ("127.0.0.1", "localhost")
LARGEST_FORM = 4 * 2**20  # bytes; a view that takes a file names its own `largest`
POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; style-src-attr 'unsafe-inline'; img-src 'self' data:; "
    "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)
HEADERS = {
    "Content-Security-Policy": POLICY,
    "Cache-Control": "no-store",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}
OFFERED = (visit.href, visit.here, visit.carried, visit.browser, visit.colleagues, visit.open_cases)  # to templates
WITHOUT_RESULTS = (signing_in.pages.name, people.pages.name, data.pages.name)  # the pages that work before a first run
STATUSES = {
    errors.InputError: 400,
    errors.NotAllowedError: 403,
    errors.NotFoundError: 404,
    errors.ConflictError: 409,
    errors.LimitError: 413,
    errors.ServerError: 503,
}


def create_app(desk: Desk, hosts: Sequence[str] = LOOPBACK, is_tls: bool = False) -> Flask:
    """`hosts` are the names under which browsers may ask for it."""
    app = Flask(__name__, static_folder=None)
    app.extensions["desk"] = desk
    app.config.update(
        SECRET_KEY=secrets.token_bytes(32),
        TRUSTED_HOSTS=list(hosts),
        # Cookies know no ports, so two desks on one machine must not share a name.
        SESSION_COOKIE_NAME=f"{'__Host-' * is_tls}desk-{secrets.token_hex(4)}",
        SESSION_COOKIE_SAMESITE="Lax",
        SESSION_COOKIE_SECURE=is_tls,
        MAX_CONTENT_LENGTH=LARGEST_FORM,
        MAX_FORM_MEMORY_SIZE=LARGEST_FORM,
        WTF_CSRF_TIME_LIMIT=None,  # as long as the seat
    )
    app.jinja_options = {"undefined": StrictUndefined, "trim_blocks": True, "lstrip_blocks": True}
    app.jinja_env.loader = ChoiceLoader([PackageLoader("moneytrail.desk"), PackageLoader("moneytrail.reports")])
    app.jinja_env.filters |= FILTERS
    app.jinja_env.globals |= {"desk": desk, "asset": lambda name: f"/assets/{desk.assets.version}/{name}"}
    app.jinja_env.globals |= {one.__name__: one for one in OFFERED}

    app.before_request(_guard)  # before the check of a form's token, which reads the body
    CSRFProtect(app)
    app.after_request(_with_headers)
    app.teardown_request(visit.end)
    for kind in (errors.MoneytrailError, HTTPException):
        app.register_error_handler(kind, _problem)
    app.add_url_rule("/assets/<version>/<name>", view_func=_asset)
    for area in (signing_in, alerts, customers, search, graph, cases, network, data, oversight, people):
        app.register_blueprint(area.pages)
    return app


def _guard() -> Response | None:
    g.seat = None
    if isinstance(request.routing_exception, SecurityError):
        return Response("This desk does not answer under that host name.", 400, mimetype="text/plain")
    view = current_app.view_functions.get(request.endpoint or "")
    if view is _asset:
        return None
    g.seat = seat = visit.desk().door.seat(session.get("seat", ""))
    if view is None or (right := getattr(view, "right", None)) == Right.NONE:
        return None
    if seat is None:
        if request.method != "GET":  # a redirect would lose what they typed
            raise errors.NotAllowedError("You are signed out. Sign in again in another tab, and copy your text there.")
        return visit.go(url_for("signing_in.form", next=request.full_path.rstrip("?")))
    if seat.must_choose and request.blueprint != signing_in.pages.name:
        return visit.go(url_for("signing_in.password"))
    if right is None or not seat.may(right):
        raise errors.NotAllowedError(f"Your role is {seat.role}, which may not do this.")
    request.max_content_length = getattr(view, "largest", LARGEST_FORM)
    if request.blueprint not in WITHOUT_RESULTS and (
        visit.desk().jobs.has_the_database or not visit.workspace().session.has_database
    ):
        raise NoResultsError("There are no results yet.")
    return None


def _with_headers(response: Response) -> Response:
    for name, value in HEADERS.items():
        response.headers.setdefault(name, value)
    return response


def _problem(error: Exception) -> tuple[str, int, dict[str, str]]:
    if isinstance(error, NoResultsError) and request.method == "GET":
        return visit.page("empty.html"), 200, {}
    if isinstance(error, CSRFError):
        status, message = 400, "This form is out of date, or is not the desk's own. Load the page again."
    elif isinstance(error, RequestEntityTooLarge):
        status, message = 413, f"That is too large: the most is {(request.max_content_length or 0) // 2**20:,} MB."
    elif isinstance(error, HTTPException):
        status, message = error.code or 500, str(error.description)
    else:
        status = next((code for kind, code in STATUSES.items() if isinstance(error, kind)), 500)
        message = errors.cause_of(error)
    if visit.is_htmx():  # the page stays, with all that was typed into it
        where = {"HX-Retarget": "#problem", "HX-Reswap": "innerHTML", "HX-Reselect": "p", "HX-Push-Url": "false"}
        return render_template("problem_line.html", message=message, status=status), status, where
    # Only a view has read the form: a refused one may be too large.
    back = visit.own_path(request.form.get("next")) if "workspace" in g and status != 413 else "/"
    return render_template("problem.html", message=message, status=status, back=back, messages=(), notes=()), status, {}


@needs(Right.NONE)
def _asset(version: str, name: str) -> Response:
    if (content := visit.desk().assets.content.get(name)) is None:
        raise NotFound
    kind = "text/javascript" if name.endswith(".js") else mimetypes.guess_type(name)[0]
    return Response(content, mimetype=kind, headers={"Cache-Control": "max-age=31536000, immutable"})
