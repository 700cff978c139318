"""Everything that the game has is dealt somewhere."""

from calibrate.check.context import CheckContext, CheckOutput
from calibrate.check.result import Figures, Finding
from calibrate.project.level_set import name_levels


def dealt(context: CheckContext) -> CheckOutput:
    """Each verb and tag that the game lists has a level. This looks at all levels, always."""
    game = context.plan.game
    levels_with: dict[tuple[str, str], list[int]] = {
        **{("level type", verb): [] for verb in (*game.verbs, *game.knobs)},
        **{("tag", tag): [] for tag in game.tags},
    }
    for level in game.levels:
        for content in (("level type", level.verb), *(("tag", tag) for tag in level.tags)):
            levels_with.setdefault(content, []).append(level.level)
    findings = [
        Finding(
            verb=name if kind == "level type" else None,
            problem=f"no level has the {kind} `{name}`",
            likely_cause="it unlocks after the last level, or its share is zero",
        )
        for (kind, name), levels in levels_with.items()
        if not levels
    ]
    rows = [
        [kind, name, str(len(levels)), name_levels(levels, most_spans=4) if levels else ""]
        for (kind, name), levels in sorted(
            levels_with.items(), key=lambda item: item[0][0] == "tag"
        )
    ]
    return CheckOutput(
        [level.number for level in context.levels],
        findings,
        figures=[
            Figures(title="What the levels use", header=["", "name", "count", "where"], rows=rows)
        ],
        note=None
        if game.verbs
        else "to find unused level types, list all types as `verbs` in `describe`",
    )
