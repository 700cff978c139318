"""The planner of the verbs that dodge. Its budget counts work, never time.

A bot offers a few plans and calls `choose`, with two functions of its own: `predict` moves a
hazard on by one step, and `move` moves a ghost of the player on by one step of a plan.
"""

import math
from collections.abc import Callable
from typing import Annotated, TypeVar

from calibrate.human import MOST_ATTENDED
from calibrate.kit.bodies import Body, distance_to
from calibrate.kit.records import Record, compiled, overwrite, wipe
from calibrate.kit.vision import Percept

KnownT = TypeVar("KnownT")
MemoryT = TypeVar("MemoryT")

MOST_PLANS = 32
MOST_STEPS = 24
CARRY_ON = 0


class Plan(Record):
    """Do `action` after a wait. What an action and `x`, `y` mean is up to the verb.

    Once its act has been made, a plan becomes CARRY_ON with the same `x`, `y`.
    """

    action: int
    wait_seconds: float
    x: float
    y: float


class Ghost(Record):
    """The player in imagination. It starts as `percept.me`, and only `move` changes it."""

    body: Body
    seconds: float  # from now to the start of this step
    step_seconds: float
    reward: float  # its progress: more is better, and the last value counts
    satisfied: bool  # the plan is good enough: if it is comfortable too, no other is tried


class Planner(Record):
    """A field of the bot's memory. After `choose`, it says how the chosen plan fared."""

    plan: Plan
    unverified: bool  # no plan was safe, so this is the one that meets a hazard last
    clearance: float
    work: int  # the steps that were imagined
    is_spent: bool
    chosen_seconds: float
    offered: int
    plans: Annotated[list[Plan], MOST_PLANS + 1]
    ghost: Ghost
    forecast: Annotated[list[Body], MOST_STEPS * MOST_ATTENDED]


@compiled
def offer(planner: Planner, action: int, wait_seconds: float, x: float, y: float) -> None:
    """Put a plan forward. Offer the simplest first: of two that are as good, the earlier wins."""
    planner.offered += 1
    plan = planner.plans[planner.offered]
    plan.action, plan.wait_seconds, plan.x, plan.y = action, wait_seconds, x, y


@compiled
def choose(
    planner: Planner,
    known: KnownT,
    percept: Percept,
    memory: MemoryT,
    predict: Callable[[KnownT, Body, float], None],
    move: Callable[[KnownT, MemoryT, Plan, Ghost], None],
    steps: int,
    step_seconds: float,
    comfort: float,
) -> Plan:
    """The best of the last plan and those on offer, by safety, clearance, reward and simplicity.

    Clearance beyond `comfort` counts for nothing. At the first decision, the last plan is to
    CARRY_ON with `x`, `y` at the player.
    """
    # The last step's bodies are moved on in place, and each step before is a copy on the way.
    hazards = percept.hazard_count
    last = (steps - 1) * hazards
    for step in range(steps):
        _ready_forecast(planner, percept, step, last)
        for index in range(last, last + hazards):
            predict(known, planner.forecast[index], step_seconds)

    _recall(planner, percept)
    ghost = planner.ghost
    best, best_steps, best_clearance, best_reward = 0, -1, -math.inf, -math.inf
    for candidate in range(planner.offered + 1):
        if not _start_ghost(planner, percept, candidate, step_seconds):
            continue
        plan, safe_steps, clearance = planner.plans[candidate], 0, comfort
        # Once some plan is safe, one with less clearance has already lost.
        floor = best_clearance if best_steps == steps else 0.0
        while safe_steps < steps:
            ghost.seconds = safe_steps * step_seconds
            move(known, memory, plan, ghost)
            clearance = _clearance(planner, percept, safe_steps, clearance)
            if clearance <= 0 or clearance < floor:
                break
            safe_steps += 1

        if (safe_steps, clearance, ghost.reward) > (best_steps, best_clearance, best_reward):
            best, best_steps = candidate, safe_steps
            best_clearance, best_reward = clearance, ghost.reward
            if clearance == comfort and ghost.satisfied:
                break
    return _adopt(planner, percept, best, best_steps < steps, best_clearance)


# What needs neither `predict` nor `move` stands apart, and so is compiled once for all verbs.


@compiled
def _ready_forecast(planner: Planner, percept: Percept, step: int, last: int) -> None:
    forecast, hazards = planner.forecast, percept.hazard_count
    for index in range(hazards):
        if step == 0:
            overwrite(forecast[last + index], percept.hazards[index])
        else:
            overwrite(forecast[(step - 1) * hazards + index], forecast[last + index])


@compiled
def _start_ghost(planner: Planner, percept: Percept, candidate: int, step_seconds: float) -> bool:
    """False means that this plan is the last one over again, and has been tried."""
    if candidate > 0 and _is_same(planner.plans[candidate], planner.plans[0]):
        return False
    wipe(planner.ghost)
    overwrite(planner.ghost.body, percept.me)
    planner.ghost.step_seconds = step_seconds
    return True


@compiled
def _clearance(planner: Planner, percept: Percept, step: int, clearance: float) -> float:
    """The ghost's least clearance so far, now that it has taken this step."""
    me, hazards = planner.ghost.body, percept.hazard_count
    planner.work += 1
    x, y, radius = me.x, me.y, me.radius
    for hazard in planner.forecast[step * hazards : (step + 1) * hazards]:
        clearance = min(clearance, distance_to(hazard, x, y) - radius)
    return clearance


@compiled
def _adopt(
    planner: Planner, percept: Percept, best: int, unverified: bool, clearance: float
) -> Plan:
    overwrite(planner.plan, planner.plans[best])
    planner.unverified, planner.clearance = unverified, clearance
    planner.is_spent = planner.plan.wait_seconds <= percept.window_seconds
    planner.chosen_seconds, planner.offered = percept.seconds, 0
    return planner.plan


@compiled
def _is_same(plan: Plan, other: Plan) -> bool:
    is_same_act = plan.action == other.action and plan.wait_seconds == other.wait_seconds
    return is_same_act and plan.x == other.x and plan.y == other.y


@compiled
def _recall(planner: Planner, percept: Percept) -> None:
    """Put what is left of the last plan first in line."""
    last, planner.work = planner.plans[0], 0
    overwrite(last, planner.plan)
    last.wait_seconds = max(last.wait_seconds - (percept.seconds - planner.chosen_seconds), 0.0)
    if planner.is_spent:
        last.action, last.wait_seconds = CARRY_ON, 0.0
    if percept.seconds == 0:
        last.x, last.y = percept.me.x, percept.me.y
