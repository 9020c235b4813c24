"""A `Chart` drawn with matplotlib, as SVG or PNG."""

import io
import math
import textwrap
import threading
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal
from xml.etree import ElementTree

import matplotlib.style
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import fontManager
from matplotlib.ticker import FixedLocator, NullLocator

from samplewise.report.formatting import number, printable
from samplewise.report.model import Chart, Series, Span

INK, MUTED, RULE, LEVEL, SPAN = "#1c2733", "#55626f", "#e1e6eb", "#b4400f", "#17795e"
PALETTE = ["#1f5fa8", "#9c4a8f", "#6b7580", "#c77c02", "#17795e", "#4aa3d1", "#b4400f", "#7a8b1c", "#5b43b5", "#8a5a3c"]

# DejaVu ships with matplotlib; the others fill in scripts that it lacks, where they are installed.
_FONTS = ["DejaVu Sans", "Noto Sans CJK JP", "Noto Sans Devanagari", "Microsoft YaHei", "Arial Unicode MS"]
_STYLE = {
    "font.family": [name for name in _FONTS if name in fontManager.get_font_names()] + ["sans-serif"],
    "font.size": 10,
    "text.color": INK,
    "text.parse_math": False,
    "axes.edgecolor": MUTED,
    "axes.labelcolor": INK,
    "axes.axisbelow": True,
    "axes.grid": True,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "figure.constrained_layout.h_pad": 0.08,
    "figure.constrained_layout.w_pad": 0.08,
    "font.sans-serif": ["DejaVu Sans", "Verdana"],
    "grid.color": RULE,
    "xtick.color": MUTED,
    "ytick.color": MUTED,
    "svg.fonttype": "none",
}
# matplotlib keeps its settings and its font cache in globals.
_DRAWING = threading.Lock()
SVG_NAMESPACE = "http://www.w3.org/2000/svg"


@dataclass(frozen=True)
class _Layout:
    """Sizes in inches, and how many characters fit in a line of the title, the x axis and a legend's entry."""

    width: float
    height: float
    legend_columns: int
    title: int
    axis: int
    entry: int


_WIDE = _Layout(width=7.6, height=3.9, legend_columns=2, title=64, axis=76, entry=42)
# Its text is 11 pixels or more wherever the chart gets 293 pixels of width.
_NARROW = _Layout(width=3.7, height=3.3, legend_columns=1, title=28, axis=34, entry=38)


def chart_png(chart: Chart) -> bytes:
    return _render(chart, "png", _WIDE)


def chart_svg(chart: Chart, *, narrow: bool = False) -> bytes:
    """Styled by attributes alone, so that it can stand inside a page whose policy forbids inline styles.

    The `narrow` layout is for phones. Both can stand in one page, as they share no id.
    """
    root = ElementTree.fromstring(_render(chart, "svg", _NARROW if narrow else _WIDE))
    for group in root.iter(f"{{{SVG_NAMESPACE}}}g"):
        group.attrib.pop("id", None)
    for element in list(root.iter()):
        element[:] = [child for child in element if not child.tag.endswith(("}style", "}metadata"))]
        for rule in filter(str.strip, element.attrib.pop("style", "").split(";")):
            name, value = rule.split(":", 1)
            element.set(name.strip(), value.strip())
        if link := element.attrib.pop("{http://www.w3.org/1999/xlink}href", None):
            element.set("href", link)
    for element in root.iter():  # ElementTree would write a prefix before each tag, which HTML does not understand.
        element.tag = element.tag.removeprefix(f"{{{SVG_NAMESPACE}}}")
    root.set("xmlns", SVG_NAMESPACE)
    root.attrib.update({"role": "img", "aria-label": printable(chart.title), "stroke-linejoin": "round"})
    return ElementTree.tostring(root, encoding="utf-8")


def _render(chart: Chart, file_format: Literal["svg", "png"], layout: _Layout) -> bytes:
    output, own_ids = io.BytesIO(), {"svg.hashsalt": f"samplewise {layout.width}"}
    with _DRAWING, matplotlib.style.context(["default", _STYLE, own_ids]), warnings.catch_warnings():
        # SVG text is set in the viewer's own fonts, so a glyph that is missing here is not lost there.
        warnings.filterwarnings("ignore", message="Glyph .* missing from font")
        _draw(chart, layout).savefig(output, format=file_format, dpi=180)
    return output.getvalue()


def _draw(chart: Chart, layout: _Layout) -> Figure:
    figure = Figure(layout="constrained")
    axes = figure.add_subplot(xscale="log" if chart.log_x else "linear", yscale="log" if chart.log_y else "linear")
    legend = []
    for index, series in enumerate(chart.series):
        hue = index if series.hue is None else series.hue
        handle = _draw_series(axes, series, PALETTE[hue % len(PALETTE)])
        if series.label:
            legend.append((handle, series.label))
    for level in chart.levels:
        colour, dashes = (MUTED, (1, 2)) if level.for_reference else (LEVEL, (5, 3))
        legend.append((axes.axhline(level.y, color=colour, linewidth=1.4, linestyle=(0, dashes)), level.label))
    _frame(axes, chart, layout)
    legend += [(_draw_span(axes, span), span.label) for span in chart.spans]

    axes.set_title(_fit(chart.title, layout.title), loc="left", fontsize=11, fontweight="bold", pad=10)
    axes.set_xlabel(_fit(chart.x_label, layout.axis))
    axes.set_ylabel(_fit(chart.y_label, 36))
    handles, labels = [handle for handle, _ in legend], [_fit(label, layout.entry) for _, label in legend]
    figure.legend(handles, labels, loc="outside lower center", ncols=layout.legend_columns, frameon=False)
    lines = math.ceil(sum(label.count("\n") + 1 for label in labels) / layout.legend_columns)
    figure.set_size_inches(layout.width, layout.height + 0.22 * lines)
    return figure


def _fit(text: str, width: int) -> str:
    return textwrap.fill(printable(text), width, max_lines=3, placeholder="…")


def _draw_series(axes: Axes, series: Series, colour: str) -> Any:
    """Returns what stands for the series in the legend."""
    order = np.argsort(series.x, kind="stable")
    x, y = np.asarray(series.x)[order], np.asarray(series.y)[order]
    ends = [np.asarray(end)[order] for end in (series.low, series.high) if end is not None]
    if series.style == "marker":
        return axes.plot(x, y, "D", color=colour, markersize=8, markeredgecolor="white", zorder=5)[0]
    if series.style == "joined":
        return axes.plot(x, y, "-o", color=colour, linewidth=0.9, markersize=3.5, zorder=3, clip_on=False)[0]
    if series.style == "points":
        if len(ends) == 2:
            axes.vlines(x, ends[0], ends[1], color=colour, linewidth=1.1, alpha=0.6, zorder=3)
        return axes.plot(x, y, "o", color=colour, markersize=4.5, zorder=4, clip_on=False)[0]
    dashed = series.style == "dashed"
    marker = "o" if len(x) == 1 else ""
    line = axes.plot(x, y, "--" if dashed else "-", marker=marker, color=colour, linewidth=1.3 if dashed else 2)[0]
    if len(ends) < 2:
        return line
    return axes.fill_between(x, ends[0], ends[1], color=colour, alpha=0.17, linewidth=0), line


def _draw_span(axes: Axes, span: Span) -> Any:
    if span.low is not None and span.low == span.high:
        return axes.axvline(span.low, color=INK, linewidth=1.4, linestyle="-.")
    left, right = axes.get_xlim()
    low, high = left if span.low is None else span.low, right if span.high is None else span.high
    band = axes.axvspan(low, high, color=SPAN, alpha=0.11, linewidth=0, zorder=0)
    return band if span.middle is None else (band, axes.axvline(span.middle, color=SPAN, linewidth=1.4))


def _frame(axes: Axes, chart: Chart, layout: _Layout) -> None:
    """Fixes the limits, so that they hold every span's ends, and labels the ticks in plain numbers."""
    ends = [end for span in chart.spans for end in (span.low, span.middle, span.high) if end is not None]
    if ends:
        axes.update_datalim([(end, 1) for end in ends], updatey=False)
    axes.autoscale_view()
    left, right = axes.get_xlim()
    # A single size would leave a logarithmic axis with no width.
    margin = 1.5 if chart.log_x and right < 1.2 * left else 1
    axes.set_xlim(left / margin, right * margin)
    if not chart.log_y:
        bottom, top = axes.get_ylim()
        # An axis that starts far from zero is kept only where zero would flatten the curve, as for a recall near 1.
        bottom = 0 if bottom < 0.35 * top and axes.dataLim.y0 >= 0 else bottom
        axes.set_ylim((max(bottom, 0), min(top, 1.01)) if chart.percent_y else (bottom, top))
    if not chart.log_x:
        axes.locator_params(axis="x", nbins=layout.axis // 9)
    for axis, is_log, room in ((axes.xaxis, chart.log_x, layout.axis), (axes.yaxis, chart.log_y, 60)):
        if is_log:
            axis.set_major_locator(FixedLocator(log_ticks(*axis.get_view_interval(), room)))
            axis.set_minor_locator(NullLocator())
    axes.xaxis.set_major_formatter(lambda value, _: _plain_tick(value))
    axes.yaxis.set_major_formatter(
        lambda value, _: f"{number(100 * value)}%" if chart.percent_y else _plain_tick(value)
    )


def log_ticks(low: float, high: float, room: int = 60) -> Sequence[float]:
    """The finest round numbers between `low` and `high` whose labels fit in `room` characters."""
    decades = range(math.floor(math.log10(low)), math.ceil(math.log10(high)) + 1)
    for steps in ((1, 1.5, 2, 3, 4, 5, 7), (1, 2, 3, 5), (1, 2, 5), (1, 3), (1,)):
        ticks = [step * 10.0**decade for decade in decades for step in steps if low <= step * 10.0**decade <= high]
        needed = len(ticks) * max((len(_plain_tick(tick)) + 2 for tick in ticks), default=0)
        if needed <= room:
            return ticks if len(ticks) > 1 else [low, high]
    return ticks[:: math.ceil(needed / room)]


def _plain_tick(value: float) -> str:
    for size, word in ((1e9, "billion"), (1e6, "million")):
        if value >= size:
            return f"{number(value / size)} {word}"
    return number(value)
