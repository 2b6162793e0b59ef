"""Writes commands.md and settings.md from the command line's own help and the settings' own descriptions."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from moneytrail.cli import command
from moneytrail.settings import Settings

GENERATED = "<!-- `make reference` writes this page. -->"
EVERYWHERE = {"workspace", "uri", "help"}


def commands() -> str:
    root = command()
    index = " · ".join(f"[{name}](#{name.replace(' ', '-')})" for name, _ in _each(root))
    lines = [GENERATED, "# Commands", "", index, "", "Every command takes these, before or after its name.", ""]
    lines += _table(root, [parameter for parameter in root.params if parameter.name in EVERYWHERE])
    for name, found in _each(root):
        text, _, examples = (found.help or "").partition("\b")
        lines += ["", f"## {name}", "", text.strip()]
        if examples.strip():
            lines += ["", *(f"    {line}" for line in examples.strip().splitlines())]
        if own := [parameter for parameter in found.params if parameter.name not in EVERYWHERE]:
            lines += ["", *_table(found, own)]
    return "\n".join(lines) + "\n"


def settings() -> str:
    lines = [GENERATED, "# Settings", "", "They are in `moneytrail.toml`, in the workspace's folder.", ""]
    lines += ["| Setting | Default | Meaning |", "|---|---|---|"]
    for name, field in Settings.model_fields.items():
        default = Settings().model_dump(mode="json")[name]
        lines.append(f"| `{name}` | {f'`{json.dumps(default)}`' if default else ''} | {_cell(field.description)} |")
    return "\n".join(lines) + "\n"


def _each(group: Any, above: str = "") -> Iterator[tuple[str, Any]]:
    for name, found in sorted(group.commands.items()):
        if not hasattr(found, "commands") or found.invoke_without_command:
            yield above + name, found
        if hasattr(found, "commands"):
            yield from _each(found, f"{above}{name} ")


def _table(owner: Any, parameters: Any) -> list[str]:
    rows = (one.get_help_record(owner.context_class(owner)) for one in parameters)
    return ["| | |", "|---|---|", *(f"| `{_cell(_name(name))}` | {_cell(text)} |" for name, text in filter(None, rows))]


def _name(name: str) -> str:
    """The name without its Python type."""
    return re.sub(r" <[^|>]+>$", "", name)


def _cell(text: str | None) -> str:
    return re.sub(r"\s+", " ", text or "").replace("|", "\\|")


PAGES = {"commands.md": commands, "settings.md": settings}

if __name__ == "__main__":
    for page, write in PAGES.items():
        Path(__file__).with_name(page).write_text(write(), "utf-8")
