"""Draw a sweep."""

from matplotlib.figure import Figure

from calibrate.report.theme import BLUE, GREY, ORANGE, SKY, literal, rate_figure
from calibrate.tune.sweep import Sweep


def plot_sweep(sweep: Sweep) -> Figure:
    figure, axes = rate_figure()
    values = [point.value for point in sweep.points]
    lows, highs = zip(*(point.interval for point in sweep.points), strict=True)
    axes.axhspan(*sweep.band, color=SKY, alpha=0.2, linewidth=0, label=f"band, {sweep.band}")
    axes.vlines(values, lows, highs, color=BLUE, alpha=0.5, label="95% interval")
    axes.plot(values, [point.rate for point in sweep.points], ".-", color=BLUE)
    if level := [(point.value, point.rate) for point in sweep.points if point.on_plateau]:
        axes.plot(*zip(*level, strict=True), "D", color=ORANGE, label="on a plateau")
    if sweep.shipped is not None:
        label = f"shipped, {sweep.shipped:.12g}"
        axes.axvline(sweep.shipped, color=GREY, linestyle="--", label=label)
    title = (
        f"Level {sweep.level} ({sweep.verb}), salt {sweep.salt}: "
        f"{sweep.profile} bot, {sweep.points[0].trials} trials a point"
    )
    axes.set(title=literal(title), xlabel=literal(sweep.knob))
    figure.legend(loc="outside lower center", ncols=4, frameon=False)
    return figure
