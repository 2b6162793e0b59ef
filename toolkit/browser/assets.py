"""Neo4j Browser's style, guide and favourites. They hold nothing from the ledger: the server gives them to anyone."""

import json
from importlib.resources import files
from io import BytesIO
from zipfile import ZipFile, ZipInfo

from jinja2 import Environment, StrictUndefined

from moneytrail.browser import queries, styles
from moneytrail.database.server.home import example_parameters

NODE_PIXELS = 60
EXAMPLES = "Choose examples"


def served_files() -> dict[str, bytes]:
    """For the local server. open.html adds the favourites, and goes on to Browser."""
    favourites = [{"name": saved.title, "content": _favourite(saved)} for saved in queries.SAVED]
    favourites.insert(0, {"name": EXAMPLES, "content": f"// {EXAMPLES}\n:param {example_parameters()}"})
    script = f"const favourites = {json.dumps(favourites)};\n{_asset('open.js')}"
    texts = {"style.grass": _style(), "guide.html": _guide(), "open.html": _asset("open.html"), "open.js": script}
    return {name: text.encode() for name, text in texts.items()}


def portable_files() -> dict[str, bytes]:
    """For someone's own server. Browser takes the style and the zip when they are dropped on it."""
    archive = BytesIO()
    with ZipFile(archive, "w") as zipped:
        for saved in queries.SAVED:
            zipped.writestr(ZipInfo(f"moneytrail/{saved.file_name or saved.title}.cypher"), _favourite(saved))
    return {"style.grass": _style().encode(), "guide.html": _guide().encode(), "queries.zip": archive.getvalue()}


def _favourite(saved: queries.SavedQuery) -> str:
    """Browser names a favourite by its first comment."""
    hints = [f"// Choose another with   :param {name} => 'ID'" for name in saved.parameters]
    return "\n".join([f"// {saved.title}", *hints, saved.cypher()])


def _style() -> str:
    rules: dict[str, dict[str, str]] = {
        "node": {"diameter": "50px", "color": "#e5e5e5", "border-color": "#93a0b0", "border-width": "2px"}
        | {"text-color-internal": "#1c2530", "font-size": "8px"},
        "relationship": {"color": "#93a0b0", "shaft-width": "1px", "font-size": "7px", "padding": "1px"}
        | {"text-color-external": "#1c2530", "text-color-internal": "#ffffff", "caption": "'<type>'"},
    }
    for style in styles.NODES:
        rules[f"node.{style.label}"] = {
            "color": style.colour,
            "text-color-internal": style.ink,
            "diameter": f"{NODE_PIXELS * style.size:.0f}px",
            "caption": f"'{style.caption}'",
        }
    for style in styles.RELATIONSHIPS:
        rules[f"relationship.{style.label}"] = {
            "color": style.colour,
            "shaft-width": f"{style.size:.0f}px",
            "caption": f"'{style.caption or '<type>'}'",
        }
    return "".join(
        f"{selector} {{\n" + "".join(f"  {name}: {value};\n" for name, value in rule.items()) + "}\n"
        for selector, rule in rules.items()
    )


def _guide() -> str:
    templates = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    return templates.from_string(_asset("guide.html")).render(
        queries=queries, styles=styles.NODES, examples=f":param {example_parameters()}"
    )


def _asset(name: str) -> str:
    return files("moneytrail.browser").joinpath(name).read_text("utf-8")
