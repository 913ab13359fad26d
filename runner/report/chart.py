"""A chart of error against k, in the project's style.

A sweep draws one for every job, so margins are fixed and ticks are few: layout passes and ticks are what is slow.
"""

import io
import logging
import math
import warnings
from collections.abc import Mapping
from typing import Any

import numpy as np

from learners.core.arrays import Floats
from runner.common.text import printable, shorten
from runner.report.wording import PERCENT_LOSSES, error_name, format_k

PALETTE = ("#1f66d0", "#e07b1a", "#1d9a6c", "#c2408f", "#7a5bd6", "#12a0b8", "#a8861c", "#d1443c", "#5f6b7a")
INK, MUTED, GRID = "#1b2330", "#5f6b7a", "#e6e9ee"
INCHES, DOTS_PER_INCH = (8.4, 5.0), 120
LEFT, RIGHT, TOP = 0.1, 0.975, 0.855
LEGEND_COLUMNS, LEGEND_ROW = 3, 0.042
MOST_TICKS = 8
# Dollar signs in a name are not mathematics, whatever the user's matplotlibrc says.
LITERAL: dict[str, Any] = {"parse_math": False, "usetex": False}


class Chart:
    def __init__(self, title: str, subtitle: str) -> None:
        # Matplotlib remarks on its font cache and on letters that its font lacks; neither is the user's concern.
        logging.getLogger("matplotlib").setLevel(logging.ERROR)
        warnings.filterwarnings("ignore", "Glyph .* missing from|Matplotlib currently does not support")
        from matplotlib.figure import Figure

        self.figure = Figure(INCHES, DOTS_PER_INCH, facecolor="white")
        self.figure.set_layout_engine("none")
        self.figure.text(LEFT, 0.94, shorten(title, 64), size=13, weight="bold", color=INK, **LITERAL)
        self.figure.text(LEFT, 0.89, shorten(subtitle, 106), size=9.5, color=MUTED, **LITERAL)
        self.axes = self.figure.add_axes((LEFT, 0.12, RIGHT - LEFT, TOP - 0.12), facecolor="white", axisbelow=True)
        self.axes.spines[["top", "right", "left"]].set_visible(False)
        self.axes.spines["bottom"].set_color(MUTED)
        self.axes.tick_params(colors=MUTED, labelsize=9, left=False)
        self.axes.grid(axis="y", color=GRID, linewidth=0.8)

    def k_axis(self, k: Floats, measure: str) -> None:
        """`k` is simplest first, and the simplest is on the left whichever way k runs."""
        low, high, is_whole = float(k.min()), float(k.max()), bool((k == k.round()).all())
        least_positive = float(k[k > 0].min(initial=math.inf))
        is_log = low >= 0 and high / least_positive > (120 if is_whole else 25) and not _is_even(k, is_whole)
        if is_log and low == 0:
            self.axes.set_xscale("symlog", linthresh=least_positive, linscale=0.5)
        elif is_log:
            self.axes.set_xscale("log")
        if is_log:
            ticks = [0.0] * (low == 0) + _log_ticks(least_positive, high)
        else:
            ticks = [low] if low == high else _even_ticks(low, high, is_whole)
        self.axes.minorticks_off()
        self.axes.set_xticks(ticks, [format_k(tick) for tick in ticks], **LITERAL)
        scale = self.axes.xaxis.get_transform()
        ends = scale.transform(np.array([low, high]))
        margin = 0.025 * (ends[1] - ends[0]) or abs(low) or 1
        left, right = scale.inverted().transform(ends + np.array([-margin, margin]))
        self.axes.set_xlim((right, left) if k[0] > k[-1] else (left, right))
        label = f"k: {shorten(measure, 48)}{' (log scale)' * is_log}, from simple to complex"
        self.axes.set_xlabel(label, size=10, color=INK, **LITERAL)
        self.axes.xaxis.set_label_coords(0.5, -0.095)

    def error_axis(self, loss: str, top: float, bottom: float = 0) -> None:
        top = top if top > bottom else bottom + 1
        ticks = _even_ticks(bottom, top, is_whole=False)
        labels = [f"{100 * tick:.4g}%" if loss in PERCENT_LOSSES else _compact(tick) for tick in ticks]
        self.axes.set_yticks(ticks, labels, **LITERAL)
        self.axes.set_ylim(bottom - 0.02 * (top - bottom), top)
        self.axes.set_ylabel(error_name(loss), size=10, color=INK, **LITERAL)
        self.axes.yaxis.set_label_coords(-0.078, 0.5)

    def legend(self, handles: Mapping[str, Any], columns: int = LEGEND_COLUMNS) -> None:
        """Below the axes, where it hides no curve."""
        bottom = 0.135 + LEGEND_ROW * math.ceil(len(handles) / columns)
        self.axes.set_position((LEFT, bottom, RIGHT - LEFT, TOP - bottom))
        legend = self.figure.legend(
            list(handles.values()),
            ["label"] * len(handles),
            loc="lower center",
            bbox_to_anchor=((LEFT + RIGHT) / 2, 0),
            ncols=columns,
            frameon=False,
            fontsize=9,
            labelcolor=INK,
        )
        # Set afterwards, since a legend would drop a label that begins with an underscore.
        for text, label in zip(legend.get_texts(), handles, strict=True):
            text.set(text=printable(label), **LITERAL)

    def png(self) -> bytes:
        from matplotlib.backends.backend_agg import FigureCanvasAgg

        buffer = io.BytesIO()
        FigureCanvasAgg(self.figure).print_png(buffer, pil_kwargs={"compress_level": 2})  # type: ignore[no-untyped-call]
        return buffer.getvalue()


def _is_even(k: Floats, is_whole: bool) -> bool:
    """Fractions in equal steps, such as 0.01, 0.02, ..., 1, were meant for an even axis."""
    return not is_whole and len(k) > 2 and np.allclose(np.diff(k), k[1] - k[0], atol=0)


def _even_ticks(low: float, high: float, is_whole: bool) -> list[float]:
    from matplotlib.ticker import MaxNLocator

    ticks = MaxNLocator(MOST_TICKS - 1, steps=[1, 2, 5, 10], integer=is_whole).tick_values(low, high)
    slack = 1e-9 * (high - low)
    return [float(tick) for tick in ticks if low - slack <= tick <= high + slack]


def _log_ticks(low: float, high: float) -> list[float]:
    decades = range(math.floor(math.log10(low)), math.ceil(math.log10(high)) + 1)
    for steps in ((1, 2, 5), (1, 3), (1,)):
        round_values = (float(f"{step}e{decade}") for decade in decades for step in steps)
        ticks = [tick for tick in round_values if low * 0.999 <= tick <= high * 1.001]
        if len(ticks) <= MOST_TICKS:
            break
    return ticks[:: math.ceil(len(ticks) / MOST_TICKS)]


def _compact(value: float) -> str:
    for size, suffix in ((1e9, "G"), (1e6, "M")):
        if size <= abs(value) < 1000 * size:
            return f"{value / size:.3g}{suffix}"
    return format_k(value)
