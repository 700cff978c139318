"""What each parameter of a profile moves, found by playing the bot with it halved and doubled."""

from collections.abc import Sequence
from dataclasses import replace

from calibrate.kit.geometry import clamp
from calibrate.kit.profiles import PARAMETERS, with_parameters
from calibrate.replay.compare.result import Effect
from calibrate.replay.compare.sides import Bot, Fixture
from calibrate.replay.compare.statistics import paired
from calibrate.replay.compare.summary import RUN_MEASURES, run_values, shared_samples

# Zero cannot be doubled, so it is raised to this share of the parameter's range.
SHARE_FROM_ZERO = 0.2


def effects_of(
    parameter: str, bot: Bot, trials: Sequence[tuple[Fixture, int]], samples: int
) -> list[Effect]:
    """On every measure. Both settings play the same deals and seeds."""
    kind, span = PARAMETERS[parameter]
    usual = getattr(bot.profile.human, parameter)
    low = kind(clamp(usual / 2, *span))
    high = kind(clamp(usual * 2 or span.max * SHARE_FROM_ZERO, *span))
    bots = (replace(bot, profile=with_parameters(bot.profile, {parameter: v})) for v in (low, high))
    played = [one.play(trials, samples) for one in bots]
    at_low, at_high = (run_values(traces, shared_samples(*played)) for traces in played)
    return [
        Effect(
            parameter=parameter,
            measure=measure,
            settings=(low, high),
            values=(contrast.one, contrast.other),
            size=contrast.size,
            is_clear=contrast.is_clear,
        )
        for measure, one, other in zip(RUN_MEASURES, at_low, at_high, strict=True)
        if (contrast := paired(one, other, len(PARAMETERS)))
    ]
