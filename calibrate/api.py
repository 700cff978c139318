"""Everything that the command line does, as typed functions that return result objects."""

from calibrate.audit.playtest.result import Playtest
from calibrate.audit.playtest.run import playtest
from calibrate.audit.result import Audit
from calibrate.audit.run import audit
from calibrate.check.result import Conformance
from calibrate.check.run import check
from calibrate.errors import CalibrateError, GameError, InputError
from calibrate.export.listing import TableListing, table
from calibrate.export.run import Export, export
from calibrate.fit.result import Fitting
from calibrate.fit.run import fit
from calibrate.forecast.assumptions import Assumptions
from calibrate.forecast.result import Forecast
from calibrate.forecast.run import forecast
from calibrate.measure.runner import Budget, Workers
from calibrate.players.result import Players
from calibrate.players.run import players
from calibrate.project.audit_settings import AuditSettings
from calibrate.project.folder import Project
from calibrate.project.scaffold import Scaffold, init
from calibrate.replay.compare.result import Comparison
from calibrate.replay.compare.run import Sampling, compare
from calibrate.replay.live.run import Played, play
from calibrate.replay.run import Outputs, Replay, replay, replay_file, replay_solution
from calibrate.replay.trial import Trial
from calibrate.report.run import Report, report
from calibrate.telemetry import ReadOptions
from calibrate.tune.accepting import Acceptance, accept
from calibrate.tune.importing import Adoption, import_levels
from calibrate.tune.merging import Merging, merge
from calibrate.tune.result import Tuning
from calibrate.tune.run import tune
from calibrate.tune.sweep import Sweep, sweep
from calibrate.verify.result import Verification
from calibrate.verify.run import verify
from calibrate.verify.survey import Survey, survey

__all__ = [
    "Acceptance",
    "Adoption",
    "Assumptions",
    "Audit",
    "AuditSettings",
    "Budget",
    "CalibrateError",
    "Comparison",
    "Conformance",
    "Export",
    "Fitting",
    "Forecast",
    "GameError",
    "InputError",
    "Merging",
    "Outputs",
    "Played",
    "Players",
    "Playtest",
    "Project",
    "ReadOptions",
    "Replay",
    "Report",
    "Sampling",
    "Scaffold",
    "Survey",
    "Sweep",
    "TableListing",
    "Trial",
    "Tuning",
    "Verification",
    "Workers",
    "accept",
    "audit",
    "check",
    "compare",
    "export",
    "fit",
    "forecast",
    "import_levels",
    "init",
    "merge",
    "play",
    "players",
    "playtest",
    "replay",
    "replay_file",
    "replay_solution",
    "report",
    "survey",
    "sweep",
    "table",
    "tune",
    "verify",
]
