"""How the report and a sweep write their figures. It is quick to import."""

from collections.abc import Iterable

from calibrate.phrases import RUNS, figure


def seconds_note(estimated: bool | None) -> str:
    """`None` is for a game that could not be asked, and of which nothing is saved."""
    return {True: " (estimated)", False: "", None: " (may be estimated)"}[estimated]


def metric_name(metric: str, estimated: bool | None) -> str:
    return metric + seconds_note(estimated) * (metric == "seconds")


def target_name(metric: str, of: str, estimated: bool | None) -> str:
    return f"{metric_name(metric, estimated)} in {RUNS[of]}"


def figures(ends: tuple[float, float]) -> str:
    """A dash would run into a minus sign."""
    return (" to " if min(ends) < 0 else "–").join(map(figure, ends))


def settings(values: Iterable[tuple[str, float]]) -> str:
    return ", ".join(f"{name} {value:.12g}" for name, value in values)


def sentence(words: str) -> str:
    return f"{words[:1].upper()}{words[1:].removesuffix('.')}."
