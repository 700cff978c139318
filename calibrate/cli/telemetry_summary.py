"""The account of what was read, in words."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from calibrate.cli.output import columns, printable, prose
from calibrate.phrases import count

if TYPE_CHECKING:
    from calibrate.telemetry import ReadingReport

LONGEST_QUOTE = 80


def reading_paragraphs(report: "ReadingReport") -> Iterator[str]:
    """Everything in the report, its warnings included."""
    files = report.files
    source = printable(Path(files[0]).name) if len(files) == 1 else count(len(files), "file")
    label = " This telemetry is simulated, wholly or in part." if report.simulated else ""
    yield f"Used {report.used:,} of {count(report.read, 'row')} from {source}.{label}"
    if report.skipped:
        yield columns(
            ("skipped", "rows", "for example"),
            (
                (_plainly(why), f"{rows:,}", _example(report, why))
                for why, rows in report.skipped.items()
            ),
        )
    if report.unknown:
        yield "\n".join(map(str, report.unknown))
    if report.abandoned:
        treatment = (
            "counted as failures. `--abandoned skip` leaves them out"
            if report.abandoned_are_failures
            else "left out. `--abandoned fail` counts them as failures"
        )
        abandoned = count(report.abandoned, "attempt")
        yield prose(f"Abandoned: {abandoned} that players quit or never finished, {treatment}.")
    yield from (prose(f"Note: {warning}") for warning in report.warnings)


def _plainly(reason: str) -> str:
    """The reasons are keys of the JSON, which keeps the tool's own terms."""
    return reason.replace("verb", "level type").replace("deal", "level setting")


def _example(report: "ReadingReport", reason: str) -> str:
    example = report.examples.get(reason)
    if example is None:
        return ""
    text = example.text[:LONGEST_QUOTE] + "…" * (len(example.text) > LONGEST_QUOTE)
    return f"{Path(example.file).name} line {example.line}: {text}"
