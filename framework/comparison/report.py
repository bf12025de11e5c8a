"""The files that a sweep's parent run gets: the table, and plots of score against settings and time."""

import math
import re
import warnings
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from wordlab.cli.output import printable
from wordlab.comparison.formats import encode
from wordlab.comparison.groups import SEED
from wordlab.comparison.runs import Row, compare_selection
from wordlab.errors import InputError
from wordlab.plotting.fonts import DEFAULT, any_weight, families_for
from wordlab.tracking.records import Selection

TIME = "training seconds"
COLUMNS = 3  # panels side by side
MAX_SERIES = 10  # the colours in matplotlib's cycle


def write_report(selection: Selection, folder: Path) -> str:
    """Fills `folder`, and returns the table as text. A sweep with no finished job has no report."""
    if not any(record.status == "FINISHED" for record in selection.records):
        return ""
    comparison = compare_selection(selection)
    (folder / "table.md").write_bytes(encode(comparison.to_markdown()))
    (folder / "table.csv").write_bytes(encode(comparison.to_csv(), spreadsheet=True))
    if rows := [row for row in comparison.rows if row.mean is not None]:
        keys = _swept(selection.swept, list(rows[0].settings))
        with rc_context(_style(rows)), any_weight(), warnings.catch_warnings():
            warnings.simplefilter("ignore", UserWarning)  # about a glyph that the font lacks, or a crowded layout
            for axis in [*keys, TIME]:
                name = re.sub(r"[^\w.-]", "_", "time" if axis == TIME else axis)
                plot(rows, axis, [key for key in keys if key != axis]).savefig(folder / f"score_by_{name}.png", dpi=100)
    return str(comparison)


def plot(rows: Sequence[Row], axis: str, others: Sequence[str]) -> Figure:
    """A panel for each benchmark, and a colour for each value of the `others` settings. Bars are one sd."""
    benchmarks = list(dict.fromkeys(row.benchmark for row in rows))
    shape = math.ceil(len(benchmarks) / COLUMNS), min(len(benchmarks), COLUMNS)
    series = sorted({_label(row, others) for row in rows})
    colours = {label: f"C{number}" for number, label in enumerate(series)} if len(series) <= MAX_SERIES else {}
    figure = Figure((4 * shape[1] + 3 * bool(others and colours), 3.3 * shape[0]), layout="constrained")
    handles = {}
    for number, benchmark in enumerate(benchmarks, 1):
        axes, own = figure.add_subplot(*shape, number), [row for row in rows if row.benchmark == benchmark]
        axes.set(title=printable(benchmark), xlabel=axis, ylabel=own[0].metric)
        place, joined = _scale(axes, axis, own)
        for label in series:
            points = sorted((place(row), row.mean, row.sd or 0) for row in own if _label(row, others) == label)
            if points:
                x, y, sd = zip(*points, strict=True)
                style = "o-" if joined and colours else "o"
                handles[label] = axes.errorbar(x, y, sd, fmt=style, color=colours.get(label, "C0")).lines[0]
    if others and colours:
        figure.legend(
            list(handles.values()), list(handles), title=", ".join(others), loc="outside right upper", frameon=False
        )
    return figure


def _style(rows: Sequence[Row]) -> dict[Any, Any]:
    """Labels are users' text, in any script. A missing glyph is no reason to lose the plot."""
    families = [DEFAULT]
    with suppress(InputError):
        families = families_for([text for row in rows for text in (row.benchmark, *row.settings.values())], None)
    return {"text.parse_math": False, "text.usetex": False, "font.size": 9, "font.family": families}


def _swept(typed: list[str], differing: list[str]) -> list[str]:
    """The swept keys. A swept preset or corpus is no setting itself, so then all that differ stand in."""
    wanted = set(typed) - {SEED}
    return [key for key in differing if key in wanted] if wanted and wanted <= set(differing) else differing


def _scale(axes: Axes, axis: str, rows: Sequence[Row]) -> tuple[Callable[[Row], float], bool]:
    """Sets up the x axis. Returns each row's place on it, and whether the places are numbers that a line may join."""
    if axis == TIME:
        return lambda row: math.nan if row.seconds is None else row.seconds, False
    values = sorted({row.settings[axis] for row in rows})
    try:
        places = {value: float(value) if value else math.nan for value in values}
    except ValueError:
        axes.set_xticks(range(len(values)), [_short(value) for value in values], rotation=15, ha="right")
        axes.set_xlim(-0.5, len(values) - 0.5)
        return lambda row: values.index(row.settings[axis]), False
    numbers = [place for place in places.values() if math.isfinite(place)]
    if numbers and 0 < 20 * min(numbers) <= max(numbers):
        axes.set_xscale("log")
        axes.minorticks_off()
    if len(numbers) <= 8:
        axes.set_xticks(numbers, [f"{number:g}" for number in numbers])
    return lambda row: places[row.settings[axis]], True


def _label(row: Row, keys: Sequence[str]) -> str:
    return ", ".join(_short(row.settings[key]) for key in keys)


def _short(value: str) -> str:
    return printable(value if len(value) <= 24 else f"…{value[-23:]}") or "-"
