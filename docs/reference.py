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
    lines = [GENERATED, "# Commands", "", "Every command takes these, before or after its name.", ""]
    lines += _table(parameter for parameter in root.params if parameter.name in EVERYWHERE)
    for name, found in _each(root):
        text, _, examples = (found.help or "").partition("\b")
        arguments = [_name(one) for one in found.params if one.param_type_name == "argument"]
        lines += ["", f"## {' '.join([name, *arguments])}", "", text.strip()]
        if examples.strip():
            lines += ["", *(f"    {line}" for line in examples.strip().splitlines())]
        if own := [parameter for parameter in found.params if parameter.name not in EVERYWHERE]:
            lines += ["", *_table(own)]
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


def _table(parameters: Any) -> list[str]:
    return ["| | |", "|---|---|", *(f"| `{_cell(_name(one))}` | {_cell(one.help)} |" for one in parameters)]


def _name(parameter: Any) -> str:
    if parameter.param_type_name == "argument":
        return str(parameter.metavar or parameter.name.upper())
    choices = "|".join(map(str, getattr(parameter.type, "choices", ())))
    value = "" if parameter.is_flag else f" {parameter.metavar or choices or parameter.name.upper()}"
    return ", ".join([*parameter.opts, *parameter.secondary_opts]) + value


def _cell(text: str | None) -> str:
    return re.sub(r"\s+", " ", text or "").replace("|", "\\|")


PAGES = {"commands.md": commands, "settings.md": settings}

if __name__ == "__main__":
    for page, write in PAGES.items():
        Path(__file__).with_name(page).write_text(write(), "utf-8")
