"""The forecast of what one tune changed, for its pull request."""

from dataclasses import replace

from calibrate.audit.source import TelemetrySource
from calibrate.forecast.assumptions import Assumptions
from calibrate.forecast.observed import Observed
from calibrate.forecast.result import Forecast
from calibrate.forecast.run import Scenario, forecast_of, has_telemetry
from calibrate.measure.runner import Runner, Workers
from calibrate.plan import resolve
from calibrate.project.folder import Project
from calibrate.tune.result import Tuning

# Played only for a row that holds no rate, such as an imported one.
TRIALS = 100


def forecast_of_tuning(project: Project, tuning: Tuning, workers: Workers) -> Forecast | None:
    """None for a first tune, an unfinished one, or one that changed nothing.

    It takes the bot's rates from the two tables, so it costs next to no trials, and writes nothing.
    """
    earlier = {one.level: one.before for one in tuning.levels if one.before}
    if not (earlier and tuning.table_changed) or tuning.levels_that("unreached", "failed"):
        return None
    with Runner(project, workers, dry_run=True) as runner:
        plan = resolve(project, runner.description)
        plan, observed = plan.with_rows({one.level: one.row for one in tuning.levels}), None
        if has_telemetry(project):
            # With the project, attempts that name no version would be put down to the new table.
            source = replace(TelemetrySource.of(project, (), None, None, None), project=None)
            observed = Observed.read(source, plan, None)
        scenario = Scenario(plan, earlier, observed, Assumptions(), use_rows=True)
        return forecast_of(scenario, runner, TRIALS)
