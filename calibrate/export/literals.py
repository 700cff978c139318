"""Write a name from a game so that each language reads back the same text, and never code.

Sources are kept to ASCII where the language allows, since compilers guess at encodings.
"""

import json
import re

from calibrate.errors import InputError

# What a spreadsheet would run as a formula, and the apostrophe that stops it from doing so.
_NEEDS_AN_APOSTROPHE = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r\n']")  # noqa: RUF001


def c_like(text: str) -> str:
    """C#, JavaScript and TypeScript all read a JSON string."""
    return json.dumps(text)


def javascript_key(text: str) -> str:
    # Unless it is computed, this one key sets the object's prototype.
    return f"[{c_like(text)}]" if text == "__proto__" else c_like(text)


def dart(text: str) -> str:
    return "'" + re.sub(r"[^ -~]|[\\'$]", lambda char: f"\\u{{{ord(char[0]):x}}}", text) + "'"


def gdscript(text: str) -> str:
    if "\0" in text:
        raise InputError(f"GDScript cannot hold the NUL in {text!r:.60}. Rename it in the game.")
    # Godot 3 has no escape for a character past U+FFFF, so those stay as they are.
    escaped = re.sub(r'[\x01-\x1f"\\\x7f-\uffff]', lambda char: c_like(char[0])[1:-1], text)
    return f'"{escaped}"'


def lua(text: str) -> str:
    # Decimal escapes of UTF-8 are the one kind that every version of Lua has.
    escaped = re.sub(rb'[^ -~]|["\\]', lambda byte: b"\\%03d" % ord(byte[0]), text.encode())
    return f'"{escaped.decode()}"'


def csv(text: str) -> str:
    if _NEEDS_AN_APOSTROPHE.match(text):
        text = f"'{text}"
    return text if re.fullmatch(r"\w+", text) else '"' + text.replace('"', '""') + '"'
