"""The usual names of columns, events and outcomes. Each is compared by its `key`."""

import re
from enum import IntEnum

from calibrate.project.telemetry_settings import Meaning
from calibrate.tabular import Size, key

_DURATIONS = "duration elapsed elapsed_time time_spent time_taken time_played play_time level_time"
_UNITS = ("", "s", "sec", "secs", "seconds", "ms", "msec", "millis", "milliseconds", "minutes")
_COUNTED = "{} num_{} n_{} total_{} {}_count number_of_{}"
# A build is in a row's hash only under these names. Projects store hashes, so add none here.
_HASHED_BUILDS = (
    "build app_version app_info.version client_version game_version build_version version"
)


def _forms(names: str, forms: str) -> str:
    return "".join(f" {form.format(name)}" for name in names.split() for form in forms.split())


def _counts(names: str) -> str:
    return _forms(names, _COUNTED)


# Ours first, then theirs in order of preference.
_COLUMNS = {
    "level": "level level_id level_number level_num level_no level_index level_name lvl "
    "stage stage_id stage_number stage_name mission mission_id mission_name",
    "outcome": "outcome result level_result success is_success succeeded won win is_win did_win "
    "cleared is_cleared completed is_completed passed victory status",
    "event": "event event_name progression_status event_type",
    "attempts": _counts("attempts tries plays trials") + " attempt_count play_count",
    "clears": _counts("clears wins successes completes completions")
    + " num_success success_count clear_count win_count",
    "fails": _counts("fails failures losses deaths") + " fail_count lost failed",
    "starts": _counts("starts") + " start_count",
    "player": "player player_id user_pseudo_id user_id user uid distinct_id device_id install_id "
    "player_name username tester participant",
    "verb": "verb mechanic",
    "seconds": "metrics.seconds seconds secs time_s time_sec time_seconds avg_seconds "
    "mean_seconds " + " ".join(f"{name}_{unit}" for name in _DURATIONS.split() for unit in _UNITS),
    "intensity": "intensity",
    "salt": "salt",
    "lever": "lever",
    "width": "width level_width",
    "progress": "metrics.progress progress progress_percent progress_pct",
    "time": "time event_timestamp timestamp client_ts event_client_ts event_time datetime ts "
    "created_at played_at date event_date event_dt dt day",
    "build": f"{_HASHED_BUILDS} build_id build_number build_name app_build version_name "
    "version_code app_version_name app_version_string application_version release",
    "platform": "platform os os_name operating_system device.operating_system device_platform",
    "group": "group ab_group ab_test_group experiment_group test_group variant ab_variant "
    "ab_variant_id experiment_variant variant_id variant_name treatment arm cohort",
    "simulated": "simulated is_simulated",
    "event_id": "event_uuid insert_id message_id event_id attempt_id uuid",
    "rate": "",
}
_ITEMS = "problem puzzle map instance board challenge quest course track song scene room task"
_WINS = "clear win success completion complete pass solve solved"
# These are read only where a file has none of the names above, since they may mean other things.
_FALLBACKS = {
    "level": _forms(_ITEMS, "{} {}_id {}_name {}_number") + " level_key level_title stage_no",
    "outcome": "solved is_solved complete is_complete correct is_correct beaten finished "
    "did_clear was_successful successful attempt_result game_result end_reason",
    "event": "full_name_name",
    "starts": _counts("played attempted runs games") + " times_played games_played",
    "clears": _forms("solved completed cleared won passed correct success", "num_{} n_{} total_{}")
    + " solves num_solves solved_count times_solved times_completed games_won",
    "rate": _forms(_WINS, "{}_rate {}_pct {}_percent {}_percentage {}_ratio pct_{} percent_{}")
    + " win_rate_pct accuracy rate",
    "player": _forms("subject subj participant worker tester account person", "{} {}_id")
    + " entity_id playfab_id amplitude_id steam_id anonymous_id",
    "seconds": "rt "
    + _forms(
        "rt response_time reaction_time solve_time solving_time completion_time clear_time",
        "{} {}_s {}_seconds {}_ms",
    )
    + _forms(f"time {_DURATIONS}", " {}_ms {}_msec {}_millis {}_milliseconds {}_min {}_minutes"),
    "time": "end_time ended_at finished_at start_time started_at timestamp_ms client_event_time "
    "checkpoint",
}
FALLBACKS = {ours: tuple(map(key, theirs.split())) for ours, theirs in _FALLBACKS.items()}
COLUMNS = {ours: tuple(map(key, theirs.split())) for ours, theirs in _COLUMNS.items()}
HASHED_BUILDS = tuple(map(key, _HASHED_BUILDS.split()))
# These columns can show which decimal mark a file uses.
SIZES: dict[str, Size] = {
    "attempts": "whole",
    "clears": "whole",
    "fails": "whole",
    "starts": "whole",
    "salt": "whole",
    "intensity": "small",
    "progress": "small",
    "seconds": "any",
    "width": "any",
}
# Beside a count of attempts, these outcome columns may count clears instead.
CLEARS_OR_OUTCOME = (
    *("cleared", "completed", "won", "win", "passed", "success", "succeeded"),
    *("solved", "complete", "correct"),
)
LOST = ("lost", "failed")
# The same number may name another level in each of these.
_COLLECTIONS = "collection world chapter episode pack level_pack level_set set zone campaign author"
COLLECTIONS = tuple(map(key, _forms(_COLLECTIONS, "{} {}_id {}_name").split()))
_MODES = "difficulty mode game_mode environment unity_environment"
LEVEL_GROUPS = (*COLLECTIONS, *map(key, _forms(_MODES, "{} {}_id {}_name").split()))
WEIGHTS = ("count", "n", "eventcount", "events")
# GameAnalytics names a level in up to three parts.
PROGRESSION = ("progression1", "progression2", "progression3")
# Firebase's events may come with a row for each parameter.
PARAMETER_NAMES = ("key", "paramkey", "paramname", "eventparamskey")
PARAMETER_VALUES = tuple(
    prefix + kind + "value"
    for prefix in ("", "value", "param", "eventparamsvalue")
    for kind in ("string", "int", "double", "float", "")
)
USUAL_KEYS = frozenset(("category", *WEIGHTS, *LEVEL_GROUPS, *PROGRESSION)).union(
    *COLUMNS.values(), *FALLBACKS.values(), PARAMETER_NAMES, PARAMETER_VALUES
)


class Kind(IntEnum):
    """What a row says of an attempt."""

    BLANK = 0
    UNKNOWN = 1
    IGNORED = 2
    STARTED = 3
    ENDED = 4
    CLEARED = 5
    FAILED = 6
    ABANDONED = 7
    TOTAL = 8


_WORDS = {
    Kind.CLEARED: "cleared clear complete completed win won success succeeded successful pass "
    "passed victory solved beaten true t yes y 1",
    Kind.FAILED: "died die dead death fail failed failure lose lost loss defeat defeated game_over "
    "killed stalled stuck timeout timed_out time_up out_of_time out_of_moves false f no n 0",
    Kind.ABANDONED: "abandoned abandon quit exit exited abort aborted cancel cancelled canceled "
    "gave_up restart restarted",
    Kind.STARTED: "start started begin",
    Kind.ENDED: "end ended finish finished result attempt",
    Kind.IGNORED: "up retry reset skip skipped",
}
_KINDS = {key(word): kind for kind, words in _WORDS.items() for word in words.split()}
USUAL_WORDS = " ".join(_WORDS.values()).split()
_SUBJECT = re.compile(r"^(level|stage|mission|round|puzzle|player)")


def usual_kind(word: str) -> Kind:
    """The meaning of `won`, `level_fail` or `missionCompleted`."""
    if not word:
        return Kind.BLANK
    if number := re.fullmatch(r"([01])[.,]0+|[\W\d]+", word):
        # `-1` and `0.1` must not lose their punctuation.
        return _KINDS.get(number[1] or word, Kind.UNKNOWN)
    return _KINDS.get(_SUBJECT.sub("", key(word)), Kind.UNKNOWN)


def flag_meanings(column: str) -> dict[str, Meaning]:
    """In a column such as `died` or `is_failed`, true is a failure."""
    if usual_kind(re.sub("^(is|has|did)", "", key(column))) != Kind.FAILED:
        return {}
    meanings: dict[str, Meaning] = dict.fromkeys(("true", "t", "yes", "y", "1", "1.0"), "failed")
    meanings.update(dict.fromkeys(("false", "f", "no", "n", "0", "0.0"), "cleared"))
    return meanings
