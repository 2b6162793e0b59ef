"""A Bloom perspective. The format has no published schema: its fields are those of Bloom's own exports."""

import json
from collections.abc import Mapping
from textwrap import indent
from typing import Any
from uuid import NAMESPACE_URL, uuid5

from moneytrail.browser import queries, styles
from moneytrail.browser.queries import SavedQuery
from moneytrail.browser.styles import Style
from moneytrail.patterns.shapes import PATTERNS

VERSION = "2.11.0"
TIME = 1_700_000_000_000  # the same in every export, so that two can be compared
_PROPERTIES = {
    "Account": {
        "string": "id name owner bank country residence community pattern gae_pattern risk_signal",
        "number": "risk pagerank hub authority",
    },
    "Alert": {
        "string": "id typology who reason status currency assignee due",
        "bigint": "rank",
        "number": "score amount turnover",
        "DateTime": "start end first_raised",
    },
    "Case": {"string": "id title status verdict assignee due totals"},
    "Customer": {"string": "id name kind date_of_birth address phone occupation residence risk_class"},
    "Link": {"string": "id kind value status"},
    "Community": {
        "string": "id pattern gae_pattern lead",
        "bigint": "size",
        "number": f"amount gae_error {' '.join(PATTERNS)}",
        "DateTime": "window_start window_end",
    },
    "TRANSFER": {"string": "id currency type reference", "number": "amount risk", "DateTime": "at"},
    "INVOLVES": {"string": "role", "number": "moved usual peers"},
    "MEMBER_OF": {},
    "OWNS": {},
    "SHARES": {},
}
_PROPERTIES["UnusualCommunity"] = _PROPERTIES["Community"]
_SEGMENTS = [
    ("Customer", "OWNS", "Account"),
    ("Account", "SHARES", "Link"),
    ("Account", "TRANSFER", "Account"),
    ("Alert", "INVOLVES", "Account"),
    ("Account", "MEMBER_OF", "Community"),
    ("Account", "MEMBER_OF", "UnusualCommunity"),
]
# A node takes the first category that has one of its labels, so the narrower ones come first.
_CATEGORIES = sorted(styles.NODES, key=lambda style: not style.kind_of)


def files() -> dict[str, bytes]:
    return {"bloom-perspective.json": json.dumps(perspective(), indent=1).encode()}


def perspective() -> dict[str, Any]:
    return {
        "name": "moneytrail",
        "id": _id("perspective"),
        "version": VERSION,
        "createdAt": TIME,
        "lastEditedAt": TIME,
        "categories": [_category(number, style) for number, style in enumerate(_CATEGORIES, 1)],
        "labels": {style.label: _property_keys(style) for style in styles.NODES},
        "relationshipTypes": [
            {
                "id": style.label,
                "name": style.label,
                "properties": _property_keys(style),
                **_look(style, "relationship"),
            }
            for style in styles.RELATIONSHIPS
        ],
        "palette": {"colors": [style.colour for style in styles.NODES], "currentIndex": 0},
        "templates": [_search_phrase(number, saved) for number, saved in enumerate(queries.SAVED)],
        "sceneActions": [_scene_action(saved) for saved in queries.SAVED if saved.parameters],
        "hiddenRelationshipTypes": [],
        "hiddenCategories": [],
        "hideUncategorisedData": True,  # the audit log and the bookkeeping of runs
        "isAuto": False,
        "parentPerspectiveId": None,
        "metadata": {
            "pathSegments": [
                dict(zip(("source", "relationshipType", "target"), ends, strict=True)) for ends in _SEGMENTS
            ],
            "indexes": [
                {"label": label, "type": "native", "propertyKeys": [{"key": "id", "metadataProp": False}]}
                for label in ("Account", "Customer", "Link", "Alert", "Community", "UnusualCommunity")
            ],
            "stats": {"labels": {}, "relationshipTypes": {}},
        },
    }


def _properties(style: Style) -> dict[str, str]:
    return {name: kind for kind, names in _PROPERTIES[style.kind_of or style.label].items() for name in names.split()}


def _property_keys(style: Style) -> list[dict[str, str]]:
    return [{"propertyKey": name, "type": style.label, "dataType": kind} for name, kind in _properties(style).items()]


def _category(number: int, style: Style) -> dict[str, Any]:
    return {
        "id": number,
        "name": style.label,
        "labels": [style.label],
        "properties": [{"name": name, "exclude": False, "dataType": kind} for name, kind in _properties(style).items()],
        "createdAt": TIME,
        "lastEditedAt": TIME,
        "icon": "no-icon",
        **_look(style, "label"),
    }


def _look(style: Style, own_caption: str) -> dict[str, Any]:
    shown = {style.label: own_caption} | dict.fromkeys(_properties(style), "property")
    return {
        "color": style.colour,
        "size": 2 if style.size > 1 else 1,
        "textSize": 1,
        "textAlign": "top",
        "captions": [
            {"key": key, "type": kind, "styles": [], "isCaption": key == style.caption_property}
            | {"inTooltip": key in (style.label, "id", "name", "reason", "at", "currency")}
            for key, kind in shown.items()
        ],
        "captionKeys": [style.caption_property] if style.caption_property else [],
        "styleRules": [],
    }


def _search_phrase(number: int, saved: SavedQuery) -> dict[str, Any]:
    parameters = [
        {"name": f"${name}", "dataType": "String", "collapsed": False, "cypher": None}
        | {"suggestionLabel": queries.LABELS[name], "suggestionProp": "id", "suggestionBoolean": False}
        for name in saved.parameters
    ]
    return _saved(saved.title, f"tmpl:{TIME + number}", _drawn(saved)) | {"text": saved.phrase, "params": parameters}


def _scene_action(saved: SavedQuery) -> dict[str, Any]:
    """The query once for each selected node, or for each pair of them."""
    label = queries.LABELS[saved.parameters[0]]
    chosen = dict(zip(saved.parameters, ("selected", "second"), strict=False))
    labels = "Community|UnusualCommunity" if label == "Community" else label
    lines = [f"MATCH ({name}:{labels}) WHERE elementId({name}) IN $nodes" for name in chosen.values()]
    if len(chosen) > 1:
        lines[-1] += " AND selected.id < second.id"
    query = _drawn(saved, {parameter: f"{name}.id" for parameter, name in chosen.items()})
    lines += [f"CALL ({', '.join(chosen.values())}) {{", indent(query, "  "), "}", "RETURN *"]
    return _saved(saved.title, _id(saved.title), "\n".join(lines)) | {"categories": None, "relationshipTypes": None}


def _drawn(saved: SavedQuery, expressions: Mapping[str, str] = {}) -> str:
    """Bloom shows only nodes and paths, so an indicator's query goes on to the account that it names."""
    query = saved.cypher(expressions)
    if saved not in queries.INDICATORS:
        return query
    return f"CALL (*) {{\n{indent(query, '  ')}\n}}\nMATCH (shown:Account {{id: account}})\nRETURN shown"


def _saved(name: str, id: str, cypher: str) -> dict[str, Any]:
    return {
        "name": name,
        "id": id,
        "createdAt": TIME,
        "cypher": cypher,
        "isUpdateQuery": None,
        "hasCypherErrors": False,
    }


def _id(name: str) -> str:
    return str(uuid5(NAMESPACE_URL, f"moneytrail:{name}"))
