"""Words that are the same in the terminal and the report. It imports nothing, so it is quick."""

# The keys are in JSON results, where they cannot change.
_PLAINER_CAUSES = {
    "no provenance": "the table does not say what it was tuned for",
    "the game changed and its fingerprints did not": "the game plays differently than it did",
    "the row was edited": "its row in the table was edited by hand",
    "the corrections changed": "the corrections from player data changed",
    "the deal is banned": "its layout is banned",
    "the lever changed": "the settings that are tuned changed, or one is outside its range",
    "it may no longer play itself": "it clears itself, which is no longer allowed",
}
RUNS = {"all": "all runs", "clears": "clears", "losses": "losses"}


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def figure(value: float) -> str:
    """A metric to three or four digits, and never as a power of ten."""
    return f"{value:,.0f}" if abs(value) >= 1000 else f"{round(float(f'{value:.3g}'), 4):g}"


def span(rates: tuple[float, float]) -> str:
    return f"{rates[0] * 100:.0f}–{rates[1]:.0%}"


def what_to_multiply(setting: str) -> str:
    """What a game must scale so that this tuned setting needs no adjustment."""
    return "what intensity scales" if setting == "intensity" else f"the default {setting}"


def why_out_of_date(cause: str) -> str:
    return _PLAINER_CAUSES.get(cause, cause)


def duration(days: float) -> str:
    """In the largest unit of which there are at least two."""
    units = {"day": 1, "hour": 24, "minute": 24 * 60, "second": 24 * 60 * 60}
    unit = next((unit for unit, a_day in units.items() if days * a_day >= 1.95), "second")
    return count(round(days * units[unit]), unit)


def share(value: float | None, interval: tuple[float, float] | None = None, places: int = 0) -> str:
    """As a percentage, with its interval in brackets. Nothing for a share that is not known."""
    if value is None:
        return ""
    ends = f" ({interval[0] * 100:.{places}f}–{interval[1]:.{places}%})" if interval else ""
    return f"{value:.{places}%}{ends}"
