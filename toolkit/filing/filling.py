"""Fills a schema's elements, in its order, with what is known. What it demands beyond that is listed as a gap."""

from collections.abc import Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass, field, replace
from datetime import date, datetime
from typing import Any

from lxml import etree

from moneytrail.customers.values import read_dates
from moneytrail.filing.schema import CHOICE, ELEMENT, PARTICLES, Node, Schema
from moneytrail.runtime.text import name_key, printable

_DEEPEST = 16  # a schema's types may contain each other


@dataclass(frozen=True)
class Coded:
    """A value that the settings give in the unit's own code: one for all, or from a table by `key` or `default`."""

    key: str | None
    setting: str | None = None  # by default named after its element


@dataclass(frozen=True, eq=False)
class Part:
    """What is known of one element that holds others."""

    values: Mapping[str, Any]  # by element: text, a date, a Coded, a Part, or a list of these
    label: str | None = None  # whom or what it is about; by default as the part around it
    columns: Mapping[str, str] | None = None  # of an accounts file, by `name_key`; likewise
    is_vital: bool = False  # it is not left out for being incomplete, even where the schema allows that
    is_foreign: bool = False  # another bank's, so that no general value of the settings is true of it


@dataclass(frozen=True)
class Gap:
    name: str  # under which a setting or a column would fill it
    of: str
    key: str | None = None  # what a code is wanted for


@dataclass
class Filled:
    elements: list[Node] = field(default_factory=list)
    gaps: list[Gap] = field(default_factory=list)
    left_out: list[Gap] = field(default_factory=list)  # what optional parts lacked
    is_known: bool = False  # it holds something that is particular to this report

    def add(self, other: "Filled") -> None:
        self.elements += other.elements
        self.gaps += other.gaps
        self.left_out += other.left_out
        self.is_known |= other.is_known


@dataclass(frozen=True)
class _Place:
    part: Part
    parent: str
    label: str
    columns: Mapping[str, str]
    depth: int

    def inside(self, name: str, part: Part) -> "_Place":
        columns = self.columns if part.columns is None else part.columns
        return _Place(part, name.removeprefix("t_"), part.label or self.label, columns, self.depth + 1)

    def name_for(self, element: str) -> str:
        """A part with a label is named by that. Within it, `number` is only clear as `identification_number`."""
        return element if self.part.label and element != "role" else self.long_name(element)

    def long_name(self, element: str) -> str:
        return element if element.startswith(f"{self.parent}_") else f"{self.parent}_{element}"


class Filler:
    def __init__(self, schema: Schema, settings: Mapping[str, Any]) -> None:
        self._schema, self._settings = schema, settings
        self._done: dict[tuple[Node, Part], Filled] = {}  # an account stands in many transactions

    def report(self, part: Part) -> Filled:
        return self._whole(self._schema.report, part, _Place(part, "", "", {}, 0))

    def _particle(self, node: Node, place: _Place) -> Filled:
        is_optional = node.get("minOccurs") == "0"
        if node.tag == ELEMENT:
            return self._element(self._schema.declared(node), place, is_optional)
        members, found = list(node.iterchildren(*PARTICLES)), Filled()
        if node.tag == CHOICE and members:
            meant = [one for one in members if any(place.part.values.get(name) is not None for name in _names(one))]
            tried = [self._particle(member, place) for member in meant or members]
            found = min(tried, key=lambda one: (not one.is_known, bool(one.gaps)))
        else:
            for member in members:
                found.add(self._particle(member, place))
        if is_optional and (found.gaps or not found.is_known):
            return Filled(left_out=found.gaps if found.is_known else [])
        return found

    def _element(self, node: Node, place: _Place, is_optional: bool) -> Filled:
        name = node.get("name")
        given = place.part.values.get(name)
        if given is None and place.depth == 1:
            given = _from_settings(self._settings.get(name))
        if not self._schema.content(node):
            return self._texts(node, given, place, is_optional)
        if given is None:
            if is_optional or place.depth > _DEEPEST:
                return Filled()
            given = Part({}, is_foreign=place.part.is_foreign)
        found = Filled()
        for part in given if isinstance(given, list) else [given]:
            whole = self._whole(node, part if isinstance(part, Part) else Part({}), place)
            is_dropped = is_optional and whole.gaps and not getattr(part, "is_vital", True)
            found.add(Filled(left_out=whole.gaps) if is_dropped else whole)
        return found

    def _whole(self, node: Node, part: Part, place: _Place) -> Filled:
        if (node, part) not in self._done:
            found, element = Filled(is_known=bool(part.values)), etree.Element(node.get("name"))
            for particle in self._schema.content(node):
                found.add(self._particle(particle, place.inside(element.tag, part)))
            element.extend(found.elements)
            found.elements = [element]
            if part.columns is None:
                return found
            self._done[node, part] = found
        return replace(self._done[node, part], elements=deepcopy(self._done[node, part].elements))

    def _texts(self, node: Node, given: Any, place: _Place, is_optional: bool) -> Filled:
        name, coded = node.get("name"), given if isinstance(given, Coded) else None
        called = (coded and coded.setting) or place.name_for(name)
        value = place.columns.get(name_key(called)) if given is None or coded else given
        is_known = value is not None
        setting = self._settings.get(called)
        codes = {name_key(key): code for key, code in setting.items()} if isinstance(setting, Mapping) else None
        if value is None and (coded or not is_optional):
            if codes is not None:
                value = codes.get(name_key((coded and coded.key) or "default"), codes.get("default"))
            elif not place.part.is_foreign:
                value = setting
        elif codes and isinstance(value, str):  # the bank's word, such as "female"
            value = codes.get(name_key(value), value)
        if value is None or value == []:
            return Filled(gaps=[] if is_optional else [Gap(called, place.label, coded.key if coded else None)])
        elements = []
        for one in value if isinstance(value, list) else [value]:
            elements.append(etree.Element(name))
            elements[-1].text = _text(one, self._schema.is_time(node))
        return Filled(elements, is_known=is_known)


def _names(particle: Node) -> Sequence[str]:
    """Of the elements at its own level."""
    if particle.tag == ELEMENT:
        return [particle.get("name") or particle.get("ref")]
    return [name for member in particle.iterchildren(*PARTICLES) for name in _names(member)]


def _from_settings(value: Any) -> Any:
    if isinstance(value, list):
        return list(map(_from_settings, value))
    if isinstance(value, Mapping):
        return Part({name: _from_settings(one) for name, one in value.items()}, is_vital=True)
    return value


def _text(value: Any, is_time: bool) -> str:
    if is_time and isinstance(value, str) and "T" not in value:
        value = read_dates([value]).get(value) or value
    if isinstance(value, date):
        return f"{value:%Y-%m-%dT%H:%M:%S}" if is_time or isinstance(value, datetime) else value.isoformat()
    text = str(value).lower() if isinstance(value, bool) else str(value)
    return printable(text, keep_lines=True).translate({0xFFFE: "?", 0xFFFF: "?"})  # XML has no place for those two
