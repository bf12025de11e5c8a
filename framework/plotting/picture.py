"""A map as PNG or SVG. In SVG the letters are outlines, so it looks the same without the fonts."""

import io

import numpy as np
from matplotlib import style
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.text import Annotation

from wordlab.cli.output import printable
from wordlab.plotting.fonts import any_weight
from wordlab.plotting.word_map import PLAIN, WordMap

DPI = 150
GAP = 3  # typographic points between a dot and its label
#: Where a label may stand, best first: right, left, above, below and the corners.
SIDES = np.array([(1, 0), (-1, 0), (0, 1), (0, -1), (1, 1), (1, -1), (-1, 1), (-1, -1)])


def picture(word_map: WordMap, format: str, title: str, families: list[str]) -> bytes:
    settings = {"font.family": families, "text.parse_math": False, "svg.hashsalt": "wordlab"}
    content = io.BytesIO()
    with style.context(["default", settings]), any_weight():
        figure = _figure(word_map, title)
        figure.savefig(content, format=format, bbox_inches="tight", pad_inches=0.25, metadata={"Date": None})
    return content.getvalue()


def _figure(word_map: WordMap, title: str) -> Figure:
    width = float(np.clip(0.85 * len(word_map.words) ** 0.5, 7, 32))  # inches; each label gets about the same room
    figure = Figure((width, 0.75 * width), DPI)
    FigureCanvasAgg(figure)
    axes = figure.add_axes((0, 0, 1, 1))
    axes.set_axis_off()
    sizes = np.where(np.arange(len(word_map.words)) < word_map.named, 28, 9)
    axes.scatter(word_map.points[:, 0], word_map.points[:, 1], sizes, word_map.colours, linewidths=0, zorder=3)
    for tail, head in word_map.arrows:
        arrow = {"arrowstyle": "-|>", "color": word_map.colours[tail], "alpha": 0.6, "shrinkA": 4, "shrinkB": 4}
        axes.annotate("", tuple(word_map.points[head]), tuple(word_map.points[tail]), arrowprops=arrow)
    axes.set_title(printable(title), loc="left", fontsize=14)
    figure.text(0, 0, word_map.caption, color=PLAIN, fontsize=8, va="top")
    axes.set_aspect("equal", adjustable="datalim")
    axes.apply_aspect()
    _spread(axes, [_label(axes, word_map, i) for i in range(len(word_map.words))], word_map.points)
    return figure


def _label(axes: Axes, word_map: WordMap, i: int) -> Annotation:
    return axes.annotate(
        printable(word_map.words[i]),
        tuple(word_map.points[i]),
        (0, 0),
        textcoords="offset points",
        ha="center",
        va="center",
        color=word_map.colours[i],
        fontsize=12 if i < word_map.named else 8,
        annotation_clip=False,
    )


def _spread(axes: Axes, labels: list[Annotation], points: np.ndarray) -> None:
    """Moves each label in turn to the side of its dot where it covers least of the dots and the labels before it."""
    per_pixel = 72 / DPI
    dots = axes.transData.transform(points) * per_pixel
    centres, halves = np.vstack([dots, dots]), np.zeros((2 * len(dots), 2))  # boxes: the labels, then the dots
    halves[len(dots) :] = GAP / 2
    for i, label in enumerate(labels):
        half = np.array(label.get_window_extent().size) * per_pixel / 2
        offsets = SIDES * (half + GAP)
        places = (dots[i] + offsets)[:, None]
        overlaps = np.minimum(places + half, centres + halves) - np.maximum(places - half, centres - halves)
        offset = offsets[overlaps.clip(0).prod(axis=2).sum(axis=1).argmin()]
        centres[i], halves[i] = dots[i] + offset, half + 0.5
        label.set_position(tuple(offset))
