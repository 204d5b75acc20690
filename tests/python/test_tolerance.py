"""What tuning costs under a tolerance."""

import numpy as np
import pytest
import tolerance
from safety_support import balls, cube, measure

import rotund


@pytest.mark.parametrize("name", tolerance.SYSTEMS)
def test_a_tuned_system_pays_no_more_than_the_tolerance(name):
    system = tolerance.SYSTEMS[name]
    assert max(tolerance.worst_share_spent(seed, system, rounds=5000) for seed in range(4)) <= 1
    assert tolerance.worst_share_spent(0, system, limited=False, rounds=2000) > 1


def test_most_of_a_large_gain_is_kept():
    kept, full = np.mean([tolerance.gains(seed, tolerance.System()) for seed in range(8)], axis=0)
    assert kept >= 0.75 * full


def test_harm_that_shows_only_in_rare_events_is_bounded_too():
    for seed in range(10):
        study = rotund.Study(parameters=cube(3), tolerance=0.002, seed=seed)
        asks = measure(
            study,
            3000,
            lambda ask, rng: float(rng.random() < 0.02 + ask.action @ ask.action / 10),
            seed,
        )
        assert np.mean([ask.action @ ask.action / 10 for ask in asks]) <= 0.002


def tuned_share(asks):
    return np.mean([not ask.control for ask in asks])


def test_it_starts_small_widens_and_backs_off_when_harm_shows():
    def loss(ask, rng):
        harm = 0 if ask.control or ask.id < 3000 else 1.5
        return np.sum((ask.action - 0.6) ** 2) + harm + 0.1 * rng.normal()

    study = rotund.Study(parameters=cube(2), tolerance=0.02)
    asks = measure(study, 4000, loss)
    assert tuned_share(asks[:50]) < 0.2
    assert tuned_share(asks[2000:3000]) == pytest.approx(0.9, abs=0.04)
    assert tuned_share(asks[3500:]) < 0.1  # although the earlier gains would pay for more


@pytest.mark.parametrize("fate", [None, "abandon", "fail"])
def test_results_that_never_come_hide_no_harm(fate):
    study = rotund.Study(parameters=cube(2), tolerance=0.05)
    asks = measure(study, 3000, lambda ask, rng: rng.normal() if ask.control else fate)
    assert 0 < tuned_share(asks) < 0.02
    assert study.status().so_far.low <= 0


def test_a_batch_before_any_result_is_mostly_controls():
    assert tuned_share(rotund.Study(parameters=cube(2), tolerance=1).ask_many(1000)) < 0.04


def test_a_mistyped_result_stops_the_tuning_until_it_is_corrected():
    study = rotund.Study(parameters=cube(2), tolerance=0.05)
    measure(study, 1500, lambda ask, rng: np.sum((ask.action - 0.6) ** 2) + 0.1 * rng.normal())
    while (ask := study.ask()).control:
        study.tell(ask.id, 0.72)
    study.tell(ask.id, 1e9)
    assert study.status().tuned_share < 0.001
    assert f"ask {ask.id} lies far beyond" in str(study.status())
    study.correct(ask.id, 0.0)
    assert study.status().tuned_share > 0.5 and study.status().so_far.low > 0


def test_a_confirmation_keeps_to_the_tolerance():
    study = rotund.Study(parameters=balls(1), tolerance=0.01)
    study.confirm({"x0": 1})
    asks = measure(study, 1000, lambda ask, rng: ask.action[0] ** 2 + 3 * rng.normal())
    assert np.mean([ask.action[0] ** 2 for ask in asks]) <= 0.01


def test_what_was_spent_outlives_a_change():
    study = rotund.Study(parameters=cube(2), control=0.1)
    measure(study, 300, lambda ask, rng: (not ask.control) + 0.1 * rng.normal())
    study.change(cube(3), tolerance=0.01)
    assert study.status().so_far.high < 0 and study.status().tuned_share < 0.001
    study.change(control=0)
    assert study.status().so_far is None and not study.ask().control


def test_a_loss_beyond_a_learners_range_counts():
    study = rotund.Study("lp:n=2,shift=0.1", "bmd", control=0.3)
    asks = measure(study, 300, lambda ask, rng: 0.1 * rng.normal() + 5 * (not ask.control))
    assert study.status().so_far.high < -2
    assert all(list(ask.action) == [0.1, 0.1] for ask in asks if ask.control)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"control": 1}, "control"),
        ({"control": -0.1}, "control"),
        ({"tolerance": 0}, "tolerance"),
        ({"tolerance": 1, "control": 0}, "needs controls"),
        ({"control": 0.1, "parameters": {"y": rotund.Parameter(min=0, max=1)}}, "give y its value"),
    ],
)
def test_bad_options_are_refused(options, words):
    with pytest.raises(rotund.Error, match=words):
        rotund.Study(**{"parameters": cube(1)} | options)
