"""The commands, in the order in which `--help` lists them."""

from collections.abc import Callable

from calibrate.cli import (
    audit,
    check,
    compare,
    export,
    fit,
    forecast,
    import_,
    init,
    play,
    players,
    replay,
    report,
    send,
    sweep,
    tune,
    verify,
)

COMMANDS: tuple[Callable[..., None], ...] = (
    init.init,
    import_.import_,
    check.check,
    tune.tune,
    verify.verify,
    sweep.sweep,
    audit.audit,
    players.players,
    forecast.forecast,
    fit.fit,
    export.export,
    report.report,
    replay.replay,
    play.play,
    compare.compare,
    send.send,
)
