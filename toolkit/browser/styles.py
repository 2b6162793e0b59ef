"""How each label looks, in Browser and in Bloom."""

from dataclasses import dataclass

from moneytrail.patterns.shapes import PATTERN_LABELS
from moneytrail.runtime.text import pattern_name

_PATTERN_COLOURS = ("#56b4e9", "#e69f00", "#5fc9a4", "#cc79a7", "#f0e442", "#a999e8")


@dataclass(frozen=True)
class Style:
    label: str
    meaning: str
    colour: str
    caption: str  # with properties in braces; Bloom shows only the first
    size: float = 1
    ink: str = "#1c2530"
    kind_of: str | None = None  # the label that such a node has too

    @property
    def caption_property(self) -> str:
        return self.caption[1:].partition("}")[0]


# A later style wins over an earlier one.
NODES = [
    Style("Account", "An account", "#c9d6e3", "{id} {name}", 1.9),
    Style("Flagged", "An account in an alert", "#c2410c", "{id} {name}", 1.9, ink="#ffffff", kind_of="Account"),
    Style("Alert", "An alert", "#1c2530", "{typology}", 1.25, "#ffffff"),
    Style("Case", "A case", "#0b62a4", "{id}", 1.25, "#ffffff"),
    Style("Customer", "A customer", "#2f6f4f", "{name}", 1.5, "#ffffff"),
    Style("Link", "An address, phone or name that accounts share", "#fde9c4", "{kind}", 1),
    Style("Community", "A community without a pattern", "#e5e5e5", "{size} accounts", 1.5),
    *(
        Style(
            label,
            f"A {pattern_name(pattern)} community",
            colour,
            "{pattern} of {size} accounts",
            1.5,
            kind_of="Community",
        )
        for (pattern, label), colour in zip(PATTERN_LABELS.items(), _PATTERN_COLOURS, strict=True)
    ),
    Style(
        "UnusualCommunity", "A community of unusual flows", "#7c2d12", "{pattern} of {size} accounts", 1.5, "#ffffff"
    ),
]
RELATIONSHIPS = [
    Style("TRANSFER", "A transfer", "#5d6b7c", "{amount} {currency}", 2),
    Style("INVOLVES", "An account's part in an alert", "#e9b79b", "{role}"),
    Style("MEMBER_OF", "An account's community", "#d0d5dc", ""),
    Style("OWNS", "A customer's account", "#9cc5ae", ""),
    Style("SHARES", "What an account has in common with others", "#e6c98f", ""),
]
