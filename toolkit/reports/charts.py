"""Matplotlib charts as inline SVG, in one style."""

import io
import re
import threading
import warnings
from collections.abc import Callable

import matplotlib
from cycler import cycler
from markupsafe import Markup
from matplotlib.figure import Figure

from moneytrail.reports.html import COLOURS

_matplotlib = threading.Lock()  # its style is a global
_STYLE = {
    "axes.edgecolor": "#9aa4b1",
    "axes.prop_cycle": cycler(color=COLOURS),
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlelocation": "left",
    "axes.titlesize": 10,
    "date.converter": "concise",
    "font.size": 9,
    "legend.frameon": False,
    "svg.fonttype": "none",  # text stays text
    "svg.hashsalt": "moneytrail",
    "text.parse_math": False,  # a $ in a name is a $
}


def chart(description: str, draw: Callable[[Figure], object], width: float = 5.5, height: float = 2.8) -> Markup:
    """Call `draw` on a new figure of this many inches. `description` is what a screen reader says."""
    output = io.StringIO()
    with _matplotlib, matplotlib.rc_context(_STYLE), warnings.catch_warnings():  # type: ignore[arg-type]
        warnings.filterwarnings("ignore", "Glyph .* missing")  # the browser supplies the fonts
        figure = Figure((width, height), layout="constrained")
        draw(figure)
        figure.savefig(output, format="svg", metadata=dict.fromkeys(("Creator", "Date", "Format", "Type")))
    svg = re.sub("<style.*?</style>", "", output.getvalue(), count=1)  # the desk's policy allows no such element
    drawn = Markup(svg[svg.index("<svg") :])
    frame = Markup('<div class="chart" role="img" aria-label="{}" style="--width: {}in">{}</div>')
    return frame.format(description, width, drawn)
