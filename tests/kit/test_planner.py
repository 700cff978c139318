import pytest

from calibrate import kit

GO = 1


def predict(known, hazard, seconds):
    kit.coast(hazard, seconds)


def move(rewards, memory, plan, ghost):
    """Head along the plan's `x`, `y` at 10 units a step, for the reward listed for that way."""
    ghost.body.x += 10 * plan.x
    ghost.body.y += 10 * plan.y
    ghost.reward = rewards.get((plan.x, plan.y), 0)
    ghost.satisfied = ghost.reward >= 100


LEFT, RIGHT, DOWN = (-1, 0), (1, 0), (0, 1)


def decide(ways, hazards, rewards, planner=None, seconds=0.0, wait_seconds=0.0):
    """The player is at the origin, where a hazard arrives in the last of five steps."""
    planner = planner or kit.Planner()
    percept = kit.Percept(seconds=seconds, window_seconds=0.2, hazard_count=len(hazards) + 1)
    percept.hazards[0] = kit.Body(y=-500, vy=1000, radius=1)
    for index, (x, y) in enumerate(hazards, 1):
        percept.hazards[index] = kit.Body(x=x, y=y, radius=5)
    for way in ways:
        kit.offer(planner, GO, wait_seconds, *way)
    plan = kit.choose(planner, rewards, percept, None, predict, move, 5, 0.1, 20)
    return (plan.x, plan.y), planner


@pytest.mark.parametrize(
    ("hazards", "rewards", "expected"),
    [
        pytest.param([(-50, 0)], {LEFT: 999}, RIGHT, id="no reward buys a collision"),
        pytest.param([(-30, 15)], {LEFT: 999}, RIGHT, id="clearance before progress"),
        pytest.param([(-30, 26)], {LEFT: 1}, LEFT, id="clearance past comfort is nothing"),
        pytest.param([], {RIGHT: 1}, RIGHT, id="progress before simplicity"),
        pytest.param([], {}, LEFT, id="the simplest of equals"),
    ],
)
def test_ranking(hazards, rewards, expected):
    way, planner = decide([LEFT, RIGHT], hazards, rewards)
    assert way == expected
    assert not planner.unverified


def test_with_no_safe_plan_it_takes_the_latest_contact_and_says_so():
    way, planner = decide([LEFT, RIGHT], [(-20, 0), (40, 0), (0, 4)], {LEFT: 999})
    assert way == RIGHT
    assert planner.unverified
    # Each plan is dropped at its first contact.
    assert planner.work == 1 + 2 + 4


def test_the_last_plan_is_held_against_an_equal_and_dropped_when_unsafe():
    _, planner = decide([RIGHT], [], {}, wait_seconds=0.5)
    assert decide([LEFT], [], {}, planner, seconds=0.2)[0] == RIGHT
    assert planner.plan.wait_seconds == pytest.approx(0.3)
    assert decide([LEFT], [(30, 0)], {}, planner, seconds=0.4)[0] == LEFT


def test_a_plan_whose_act_was_made_carries_on_and_costs_one_check_if_it_satisfies():
    _, planner = decide([RIGHT], [], {RIGHT: 100})
    assert decide([LEFT, DOWN], [], {RIGHT: 100}, planner, seconds=0.2)[0] == RIGHT
    assert (planner.plan.action, planner.work) == (kit.CARRY_ON, 5)
