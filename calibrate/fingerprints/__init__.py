"""The one hash behind fingerprints, and the ways to choose the source that goes into it.

Users' tables, trial stores and recordings hold these values, so none of them may change.
"""

import hashlib


def text_digest(content: bytes) -> str:
    """A short hash that is the same in a checkout with Windows line endings."""
    return hashlib.sha256(content.replace(b"\r\n", b"\n")).hexdigest()[:16]


def digest_of(*parts: object) -> str:
    """For numbers, strings and lists of them, whose `ascii` is the same in every Python."""
    return text_digest(ascii(parts).encode())
