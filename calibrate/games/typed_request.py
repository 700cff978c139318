"""A request as `calibrate send` takes it: words such as `play level=3 seeds=1,2`, or JSON.

Words need no quotes of their own, which cmd.exe and PowerShell would each take away.
"""

import json
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from calibrate.errors import InputError
from calibrate.games.interface import Deal, Play
from calibrate.project.files import suggest, validate

Json = dict[str, Any]
ADVICE = (
    "The request should be words, such as `describe` or `play level=3 seeds=1,2`, "
    "or a JSON object with an `op`"
)
MODELS: dict[str, type[Deal]] = {"inspect": Deal, "open": Deal, "play": Play}
DEFAULTS: Json = {"intensity": 1, "salt": 0, "profile": "median", "seeds": [1]}
TEXT_KEYS = ("profile", "verb")
TABLE_KEYS = ("knobs", "parameters")


def read_request(words: Sequence[str]) -> Json:
    op, *pairs = words
    if not op.isidentifier():
        return _from_json(" ".join(words))
    given: Json = {}
    for pair in pairs:
        key, equals, text = pair.partition("=")
        table, _, name = key.partition(".")
        if not (equals and key):
            raise InputError(f"{ADVICE}. `{pair}` is not NAME=VALUE.")
        if table in TABLE_KEYS and name and isinstance(given.setdefault(table, {}), dict):
            given[table][name] = _value(text)
        elif key == "seeds":
            given[key] = [_value(seed) for seed in text.strip("[]").split(",")]
        else:
            given[key] = text if key in TEXT_KEYS else _value(text)
    return {"op": op} | (_completed(given, MODELS[op]) if op in MODELS else given)


def request_words(request: Json) -> list[str]:
    """What `read_request` reads as this request. It is JSON only where words cannot say it."""
    words = [str(request["op"])]
    for key, value in request.items():
        if key in TABLE_KEYS and isinstance(value, dict):
            words += [f"{key}.{name}={_written(one)}" for name, one in value.items()]
        elif key != "op":
            words.append(f"{key}={_written(value).strip('[]' if key == 'seeds' else '')}")
    as_json = json.dumps(request)
    with suppress(InputError):
        if "".join(words).isprintable() and read_request(words) == json.loads(as_json):
            return words
    return [as_json]


def _completed(given: Json, model: type[Deal]) -> Json:
    """A slip is refused here, or the game would be blamed for it or play the default."""
    known = model.model_fields
    for key in sorted(given.keys() - known):
        raise InputError(f"The request: `{key}` is not a known key. {suggest(key, known)}")
    request = given | {key: DEFAULTS[key] for key in known if key in DEFAULTS.keys() - given}
    validate(request, model, "The request")
    return request


def _from_json(text: str) -> Json:
    try:
        request = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{ADVICE}: {error}.") from error
    if not (isinstance(request, dict) and "op" in request):
        raise InputError(f"{ADVICE}.")
    return request


def _value(text: str) -> Any:
    with suppress(ValueError, RecursionError):
        return json.loads(text)
    # JSON has no .5 or +2, which people type.
    with suppress(ValueError):
        return float(text)
    return text


def _written(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value, separators=(",", ":"))
