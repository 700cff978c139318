"""Everything that the command line does, as typed functions that return result objects."""

from calibrate.audit.result import Audit
from calibrate.audit.run import audit
from calibrate.check.result import Conformance
from calibrate.check.run import check
from calibrate.errors import CalibrateError, GameError, InputError
from calibrate.measure.runner import Budget, Workers
from calibrate.measure.shipping import Export, export
from calibrate.measure.verify import Verification, verify
from calibrate.project.folder import Project
from calibrate.project.scaffold import Scaffold, init
from calibrate.tune.adopt import Adoption, import_levels
from calibrate.tune.result import Tuning
from calibrate.tune.run import tune
from calibrate.tune.sweep import Sweep, sweep

__all__ = [
    "Adoption",
    "Audit",
    "Budget",
    "CalibrateError",
    "Conformance",
    "Export",
    "GameError",
    "InputError",
    "Project",
    "Scaffold",
    "Sweep",
    "Tuning",
    "Verification",
    "Workers",
    "audit",
    "check",
    "export",
    "import_levels",
    "init",
    "sweep",
    "tune",
    "verify",
]
