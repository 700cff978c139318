"""Failures that a user can mend. The command line prints them without a traceback."""


class CalibrateError(Exception):
    """A failure whose message names the cause and the fix."""

    exit_status = 2


class InputError(CalibrateError):
    """Bad usage, configuration or input."""


class GameError(CalibrateError):
    """The game crashed, hung, refused a request or broke the protocol."""

    exit_status = 3
