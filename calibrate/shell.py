"""Commands that are printed for the user to paste."""

import shlex


def command_line(*words: object) -> str:
    return shlex.join(map(str, words))
