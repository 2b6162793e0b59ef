"""Templates, with every value escaped, and the page that holds their sections."""

import base64
import hashlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from moneytrail.errors import cause_of
from moneytrail.runtime.files import replacing
from moneytrail.runtime.text import counted, pattern_name

# Okabe and Ito's colours, which colour-blind readers can tell apart.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#8c8c8c")
FILTERS: dict[str, Any] = {
    "counted": counted,
    "pattern_name": pattern_name,
    "number": "{:,.0f}".format,
    "cause": cause_of,
}
_templates = Environment(
    loader=PackageLoader("moneytrail.reports"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_templates.filters |= FILTERS
Href = Callable[[str, str], str | None]  # the address of an alert, account or community, by its kind and id


@dataclass(frozen=True)
class Section:
    id: str
    title: str
    body: Markup


def render(template: str, /, **values: Any) -> Markup:
    """A template from reports/templates/. The classes in page.css are there for all of them."""
    return Markup(_templates.get_template(template).render(values))


def window_bars(title: str, windows: Sequence[Any], series: Mapping[str, Sequence[int]]) -> Markup:
    """Counts by window, stacked."""
    return (
        render("window_bars.html", title=title, windows=windows, series=series, colours=COLOURS)
        if windows
        else Markup()
    )


def write_page(path: Path, title: str, subtitle: str, sections: Sequence[Section], script: str | None = None) -> Path:
    """Write one self-contained page. Its policy lets the browser fetch nothing, and run nothing but `script`.

    That is the name of a file among the templates. It gets no values, so no text of a ledger's can become code.
    """
    code = render(script) if script else None
    digest = code and base64.b64encode(hashlib.sha256(code.encode()).digest()).decode()
    facts = {"title": title, "subtitle": subtitle, "version": version("moneytrail")}
    page = render("page.html", **facts, sections=sections, script=code, script_hash=digest)
    with replacing(path) as draft:
        draft.write_text(page, "utf-8")
    return path
