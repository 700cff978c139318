"""The account of what was read, in words."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from calibrate.cli.output import columns, count, printable

if TYPE_CHECKING:
    from calibrate.telemetry import ReadingReport


def reading_paragraphs(report: "ReadingReport") -> Iterator[str]:
    """Everything in the report, its warnings included."""
    yield f"Used {report.used:,} of {count(report.read, 'row')}."
    if report.skipped:
        yield columns(("skipped", "rows"), report.skipped.items())
    yield from (f"Warning: {printable(warning)}" for warning in report.warnings)
