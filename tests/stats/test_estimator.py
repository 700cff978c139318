"""The estimator's guarantees, worked out exactly and checked again by seeded simulation."""

from collections import Counter
from functools import cache

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import binom, binomtest

from calibrate.stats.band import Band
from calibrate.stats.estimator import (
    FINE_LOOKS,
    LOOKS,
    MAX_TRIALS,
    at_look,
    estimate,
    interval,
    judge,
    looks,
    schedule,
)

BANDS = [
    Band(0.40, 0.62),
    Band(0.62, 0.90),
    Band(0.43, 0.57),
    Band(0.47, 0.53),
    Band(0.06, 0.18),
    Band(0.0, 0.15),
    Band(0.5, 1.0),
    Band(0.9, 1.0),
]
RATES = np.arange(1, 200) / 200


def truth(rate, band):
    return "too_hard" if rate < band.low else "too_easy" if rate > band.high else "in_band"


def rates_clear_of(band, distance):
    edges = [edge for edge in band if 0 < edge < 1]
    return [rate for rate in RATES if min(abs(rate - edge) for edge in edges) > distance - 1e-9]


@cache
def intervals_by_look(band):
    """For each look, the low ends and the high ends of the interval for every count of clears."""
    return {
        n: np.array([at_look(clears, n, band).interval for clears in range(n + 1)]).T
        for n in schedule(band)
    }


@cache
def chances_of_clears(trials, rate):
    return binom.pmf(np.arange(trials + 1), trials, rate)


def exact_verdicts(rate, band, most_trials=MAX_TRIALS):
    """The chance of each verdict, by following every sequence of outcomes."""
    chances, still_open, played = Counter(), np.ones(1), 0
    for trials, (low, high) in intervals_by_look(band).items():
        if trials > most_trials:
            break
        still_open = np.convolve(still_open, chances_of_clears(trials - played, rate))
        played = trials
        inside = (band.low <= low) & (high <= band.high)
        stops = {"too_hard": high < band.low, "too_easy": low > band.high, "in_band": inside}
        for verdict, stop in stops.items():
            chances[verdict] += still_open[stop].sum()
            still_open[stop] = 0
    chances["undecided"] = still_open.sum()
    return chances


def simulate(rate, band, runs=1500):
    outcomes = np.random.default_rng(2463).random((runs, MAX_TRIALS)) < rate
    return [estimate(lambda n, run=run: int(run[:n].sum()), band) for run in outcomes]


@pytest.mark.parametrize("band", BANDS, ids=str)
def test_a_verdict_three_points_from_an_edge_is_wrong_at_most_once_in_100(band):
    for rate in rates_clear_of(band, 0.03):
        chances = exact_verdicts(rate, band)
        assert 1 - chances[truth(rate, band)] - chances["undecided"] <= 0.01, rate


@pytest.mark.parametrize("band", BANDS, ids=str)
def test_a_rate_seven_points_from_an_edge_is_undecided_at_most_twice_in_100(band):
    assert max(exact_verdicts(r, band)["undecided"] for r in rates_clear_of(band, 0.07)) <= 0.02


@pytest.mark.parametrize("band", BANDS, ids=str)
def test_the_intervals_of_all_looks_cover_together_95_times_in_100(band):
    for rate in np.linspace(0.001, 0.999, 151):
        covering, played = np.ones(1), 0
        for trials, (low, high) in intervals_by_look(band).items():
            covering = np.convolve(covering, chances_of_clears(trials - played, rate))
            covering[(rate < low) | (high < rate)], played = 0, trials
        assert covering.sum() >= 0.95, rate


def test_they_do_so_on_the_schedule_of_any_band():
    widths = np.geomspace(0.02, 0.5, 300)
    schedules = {tuple(schedule(Band(0.5 - half, 0.5 + half)).items()) for half in widths}
    assert len(schedules) == len(FINE_LOOKS)
    # A rate above a band's middle mirrors one below it.
    for rate in np.linspace(0.013, 0.987, 32):
        at_most = {n: chances_of_clears(n, rate).cumsum() for n in FINE_LOOKS}
        for tails in schedules:
            covering, played = np.ones(1), 0
            for trials, tail in tails:
                covering = np.convolve(covering, chances_of_clears(trials - played, rate))
                covering[1:][1 - at_most[trials][:-1] <= tail] = 0
                covering[at_most[trials] <= LOOKS.get(trials, -1)], played = 0, trials
            assert covering.sum() >= 0.95, (rate, tails)


@pytest.mark.parametrize("band", BANDS, ids=str)
def test_a_rate_on_an_edge_is_seldom_called_in_band(band):
    edges = [edge for edge in band if 0 < edge < 1]
    assert max(exact_verdicts(edge, band)["in_band"] for edge in edges) <= 0.03


def test_a_search_gets_one_step_for_each_of_the_main_looks():
    steps = looks(lambda trials: round(0.52 * trials), Band(0.40, 0.62))
    assert [(step.trials, step.verdict) for step in steps] == [
        *((trials, "undecided") for trials in (38, 70, 100, 130, 160)),
        (173, "in_band"),
    ]


def test_a_level_far_too_hard_is_settled_within_40_trials():
    band = Band(0.40, 0.62)
    assert exact_verdicts(0.08, band, most_trials=40)["too_hard"] >= 0.99
    # The true share is only just above 99%, so the simulation needs many runs to show it.
    counts = Counter(np.random.default_rng(2463).binomial(min(LOOKS), 0.08, 1_000_000).tolist())
    results = {clears: estimate(lambda _, clears=clears: clears, band) for clears in counts}
    assert sum(runs for clears, runs in counts.items() if results[clears].trials <= 40) >= 990_000


@pytest.mark.parametrize(
    ("rate", "band"),
    [(0.37, BANDS[0]), (0.43, BANDS[0]), (0.5, BANDS[2]), (0.21, BANDS[4]), (0.97, BANDS[7])],
)
def test_simulated_runs_keep_the_guarantees(rate, band):
    results = simulate(rate, band)
    shares = Counter(result.verdict for result in results)
    for verdict, chance in exact_verdicts(rate, band).items():
        assert shares[verdict] / len(results) == pytest.approx(chance, abs=0.04)
    assert np.mean([r.verdict not in (truth(rate, band), "undecided") for r in results]) <= 0.01
    assert np.mean([r.interval[0] <= rate <= r.interval[1] for r in results]) >= 0.95


@pytest.mark.parametrize("trials", [1, 5, 12, 20, 33, 60, 100, 400])
def test_a_fixed_count_keeps_the_guarantees(trials):
    for band in BANDS:
        results = [judge(clears, trials, band) for clears in range(trials + 1)]
        for rate in rates_clear_of(band, 0.03):
            wrong = [result.verdict not in (truth(rate, band), "undecided") for result in results]
            assert chances_of_clears(trials, rate) @ wrong <= 0.01, (band, rate)
    low, high = np.array([interval(clears, trials) for clears in range(trials + 1)]).T
    assert min(chances_of_clears(trials, r) @ ((low <= r) & (r <= high)) for r in RATES) >= 0.95


@pytest.mark.parametrize(("clears", "trials"), [(0, 20), (7, 20), (20, 20), (2100, 4000)])
def test_the_fixed_interval_is_clopper_and_pearsons(clears, trials):
    assert interval(clears, trials) == pytest.approx(binomtest(clears, trials).proportion_ci())


@settings(derandomize=True, deadline=None)
@given(st.floats(0, 1), st.sampled_from(BANDS))
def test_trials_are_played_only_while_the_verdict_is_open(rate, band):
    asked = []
    result = estimate(lambda trials: asked.append(trials) or round(rate * trials), band)
    low, high = result.interval
    assert asked == [trials for trials in schedule(band) if trials <= result.trials]
    assert result.verdict != "undecided" or result.trials == MAX_TRIALS
    assert low <= result.rate <= high
    assert (result.verdict == "in_band") == (band.low <= low and high <= band.high)
