"""`calibrate accept`."""

from calibrate.cli.options import Jobs, Json, Levels
from calibrate.cli.output import raise_failures


def accept(levels: Levels = None, jobs: Jobs = None, json: Json = False) -> None:
    """Accept that locked or imported levels now play differently. No setting is changed."""
    from calibrate.measure.runner import Workers
    from calibrate.project.folder import Project
    from calibrate.project.level_set import name_levels
    from calibrate.tune.accepting import accept

    result = accept(Project.find(), levels=levels, workers=Workers(jobs, show_progress=True))
    remarks = {
        "Accepted as they now play": result.accepted,
        "Recorded for the first time": result.recorded,
        "Unchanged": result.unchanged,
    }
    lines = [f"{remark}: {name_levels(own)}." for remark, own in remarks.items() if own]
    if result.accepted or result.recorded:
        lines.append("Wrote generated_tables/levels.json. `calibrate verify` gives their rates.")
    nothing = "There is no locked or imported level to accept."
    print(result.model_dump_json() if json else "\n".join(lines) or nothing)
    raise_failures(result.failures)
