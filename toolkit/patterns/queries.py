"""Queries that share a part. The line `// include area/name` stands for that file."""

import re
from textwrap import indent

from moneytrail.database.queries import query_text


def composed(name: str) -> str:
    return re.sub(r"(?m)^( *)// include (\S+)\n", lambda line: indent(composed(line[2]), line[1]), query_text(name))
