"""Cost and time against the size of the inbox. This file needs matplotlib, the extra `chart`."""

import io
from collections.abc import Callable, Sequence

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullFormatter

from dayflow.evals.sizes import Point

# They differ in shape too, so that the lines can be told apart without colour.
STYLES = {
    "loop": ("#999999", "^"),
    "sdk": ("#d55e00", "o"),
    "orch": ("#0072b2", "s"),
    "shard": ("#009e73", "D"),
}


def draw(points: Sequence[Point], caption: str, format: str) -> bytes:
    figure = Figure(figsize=(10, 4.4), dpi=130, layout="constrained")
    cost, time = figure.subplots(1, 2)
    _panel(cost, points, "Cost of one brief", "${x:g}", lambda point: point.brief.cost_usd)
    _panel(time, points, "Time for one brief", "{x:g} s", lambda point: point.brief.seconds)
    handles, labels = time.get_legend_handles_labels()
    figure.legend(handles, labels, loc="outside upper center", ncols=min(len(labels), 3), frameon=False)
    figure.supxlabel(caption, fontsize=9, color="#555555")
    image = io.BytesIO()
    figure.savefig(image, format=format)
    return image.getvalue()


def _panel(
    axes: Axes, points: Sequence[Point], title: str, unit: str, value: Callable[[Point], float | None]
) -> None:
    for engine in dict.fromkeys(point.engine for point in points):
        own = [point for point in points if point.engine == engine]
        drawn = {point.size: figure for point in own if point.finished and (figure := value(point))}
        failed = [point.size for point in own if not point.finished]
        label = f"{engine} (does not finish {min(failed):,})" if failed else engine
        colour, marker = STYLES.get(engine, ("#000000", "x"))
        axes.plot(list(drawn), list(drawn.values()), color=colour, marker=marker, label=label)

    sizes = sorted({point.size for point in points})
    axes.set_xlim(sizes[0] / 1.5, sizes[-1] * 1.5)
    axes.set_xscale("log")
    axes.set_xticks(sizes, [f"{size:,}" for size in sizes])
    if any(point.finished and value(point) for point in points):
        axes.set_yscale("log")
        axes.yaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    axes.yaxis.set_major_formatter(unit)
    axes.yaxis.set_minor_formatter(NullFormatter())
    axes.minorticks_off()
    axes.set(title=title, xlabel="Messages in the inbox")
    axes.grid(color="#e6e6e6")
    axes.spines[["top", "right"]].set_visible(False)
