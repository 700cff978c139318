"""The commands, in the order in which `--help` lists them."""

from collections.abc import Callable

from calibrate.cli import (
    accept,
    audit,
    check,
    compare,
    export,
    fit,
    forecast,
    import_,
    init,
    merge,
    play,
    players,
    playtest,
    replay,
    report,
    send,
    sweep,
    table,
    tune,
    verify,
)

COMMANDS: tuple[Callable[..., None], ...] = (
    init.init,
    import_.import_,
    check.check,
    tune.tune,
    verify.verify,
    table.table,
    sweep.sweep,
    audit.audit,
    players.players,
    forecast.forecast,
    fit.fit,
    playtest.playtest,
    export.export,
    accept.accept,
    merge.merge,
    report.report,
    replay.replay,
    play.play,
    compare.compare,
    send.send,
)
