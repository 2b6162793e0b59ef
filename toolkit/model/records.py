"""Between a typed record and the properties of the node that stores it."""

from collections.abc import KeysView, Mapping
from dataclasses import fields
from functools import cache
from typing import Any, TypeVar

Record = TypeVar("Record")


def record_of(kind: type[Record], stored: Mapping[str, Any]) -> Record:
    """A property that the record has no field for is left out, and an absent one gets the field's default."""
    names = _field_names(kind)  # type: ignore[arg-type]
    return kind(**{name: value for name, value in stored.items() if name in names and value is not None})


def properties_of(record: Any, kind: type | None = None) -> dict[str, Any]:
    """The fields that are set: all of them, or those that the record has from the base class `kind`."""
    return {name: value for name in _field_names(kind or type(record)) if (value := getattr(record, name)) is not None}


@cache
def _field_names(kind: type) -> KeysView[str]:
    return {field.name: None for field in fields(kind)}.keys()
