"""Values from tables and from Neo4j as what JSON can hold."""

import math
from collections.abc import Mapping
from datetime import date, time
from decimal import Decimal
from typing import Any

import numpy as np
import pandas as pd
from neo4j import time as neo4j_time
from neo4j.graph import Node, Path, Relationship


def plain(value: Any) -> Any:
    """`value` as text, a number, None, or lists and dicts of them. Times become ISO 8601."""
    match value:
        case str() | int() | None:
            return value
        case float() | Decimal():
            return float(value) if math.isfinite(value) else None
        case Node():
            return {"labels": sorted(value.labels), "properties": plain(dict(value))}
        case Relationship():
            return {"type": value.type, "properties": plain(dict(value))}
        case Path():
            return {"nodes": plain(value.nodes), "relationships": plain(value.relationships)}
        case neo4j_time.DateTime() | neo4j_time.Date() | neo4j_time.Time():
            return plain(value.to_native())
        case neo4j_time.Duration():
            return value.iso_format()
        case Mapping():
            return {str(key): plain(item) for key, item in value.items()}
        case list() | tuple() | np.ndarray():
            return [plain(item) for item in value]
        case _ if pd.isna(value):
            return None
        case np.datetime64():
            return pd.Timestamp(value, tz="UTC").isoformat()
        case np.generic():
            return plain(value.item())
        case date() | time():
            return value.isoformat()
        case _:
            return str(value)
