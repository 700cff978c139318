"""What the page's script needs to list the levels and to draw any one of them."""

from calibrate.phrases import why_out_of_date
from calibrate.replay.command import command_for
from calibrate.report import marks
from calibrate.report.dossier import Dossier
from calibrate.report.levels import STANDINGS, LevelView
from calibrate.stats.estimator import interval
from calibrate.verify.result import LevelVerdict

DECIMALS = 3


def page_data(dossier: Dossier) -> dict[str, object]:
    return {
        "standings": STANDINGS,
        "skills": dossier.skills,
        "simulated": bool(dossier.audit and dossier.audit.simulated),
        "curveLimits": marks.level_limits(list(dossier.by_level)),
        "levels": [_level(level, dossier) for level in dossier.levels],
    }


def _level(level: LevelView, dossier: Dossier) -> dict[str, object]:
    """What is unknown or empty is left out."""
    plan, verdict, survey = level.plan, level.verdict, level.survey
    players = dossier.players.get(level.number)
    facts: dict[str, object] = {
        "level": level.number,
        "verb": level.verb,
        "tags": plan.spec.tags,
        "standing": level.standing,
        "rate": level.rate,
        "band": level.band,
        "authored": plan.tuned_for.authored,
        "knob": level.knob,
        "value": level.value,
        "salt": plan.row.salt,
        "profile": plan.profile,
        "notes": _notes(level),
        "players": players and (players.clears, players.attempts),
    }
    if verdict:
        facts |= {
            "interval": verdict.interval,
            "trials": verdict.trials,
            "replay": _replay(verdict),
            "seconds": verdict.seconds and round(verdict.seconds, 1),
        }
    if survey:
        facts |= {"skills": survey.skills, "endings": survey.endings.model_dump()}
    if level.scan:
        facts |= {
            "scan": [(*one, *_rounded(*interval(one.clears, one.trials))) for one in level.scan],
            "scanIsDated": level.scan_is_dated,
            "plateau": tuple(round(edge, 2 * DECIMALS) for edge in level.plateau),
        }
    return {name: fact for name, fact in facts.items() if fact not in (None, (), [])}


def _replay(verdict: LevelVerdict) -> str | None:
    if (seed := verdict.lost_seed) is None:
        return None
    deal = verdict.intensity, verdict.salt, verdict.knobs
    return command_for(verdict.level, seed, verdict.profile, *deal)


def _notes(level: LevelView) -> list[str]:
    plan, verdict, notes = level.plan, level.verdict, []
    if plan.row.status == "unmeasured":
        notes.append("It has not been tuned yet.")
    elif level.stale:
        notes.append(f"Its row is out of date: {', '.join(map(why_out_of_date, level.stale))}.")
    elif plan.row.reason:
        notes.append(f"From the tuner: {plan.row.reason}")
    if level.excuse:
        notes.append(f"The ledger lets it miss its band: {level.excuse}")
    if verdict and verdict.duration and verdict.seconds_band:
        low, high = verdict.seconds_band
        notes.append(f"A clear should take {low:.1f} to {high:.1f} seconds.")
    if plan.locked:
        notes.append("It is locked, so tuning leaves it alone.")
    if plan.row.status == "fixed" and not plan.row.reason:
        notes.append("It is hand-made, so it is measured and never tuned.")
    return notes


def _rounded(*figures: float) -> tuple[float, ...]:
    return tuple(round(figure, DECIMALS) for figure in figures)
