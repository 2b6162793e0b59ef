"""The verbs' messages, for someone who has no terminal."""

import re

_COMMAND = re.compile(r":? `moneytrail [^`]*`(?=\.$)")
_ADVICE = re.compile(r"`moneytrail |(?<!\S)--[a-z]")


def without_commands(message: str) -> str:
    """A message names its cause first and then the mend. Where the mend is a command, a page has a button for it."""

    def shortened(line: str) -> str:
        cause, *rest = re.split(r"(?<=\.) ", line)
        bare = _COMMAND.sub("", cause) if ": `" in cause else cause
        return " ".join([bare, *(sentence for sentence in rest if not _ADVICE.search(sentence))])

    return "\n".join(map(shortened, message.split("\n")))
