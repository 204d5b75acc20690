"""What a study claims, against gains that are known."""

import math

import numpy as np
import pytest
import verdicts
from safety_support import balls, cube, measure, noisy_bowl, on_trial

import rotund
from rotund import Parameter as P


@pytest.mark.parametrize("late", [False, True], ids=["prompt", "late"])
@pytest.mark.parametrize("noise", verdicts.NOISES)
def test_a_confirmation_seldom_claims_a_gain_that_is_not_there(noise, late):
    claims = [
        verdicts.claims_falsely(seed, drift, noise, late=late)
        for seed in range(25)
        for drift in verdicts.DRIFTS
    ]
    assert np.mean(claims) <= 0.05


@pytest.mark.parametrize("effect", [0, 0.4])
@pytest.mark.parametrize("noise", verdicts.NOISES)
def test_the_intervals_cover_the_gain_at_every_look(noise, effect):
    cases = [(seed, drift, noise, effect) for seed, drift in enumerate(5 * list(verdicts.DRIFTS))]
    assert np.mean([verdicts.always_covers(*case, late=case[0] % 3 == 0) for case in cases]) >= 0.95
    assert np.mean([verdicts.verdict_covers(*case) for case in cases]) >= 0.9


@pytest.mark.parametrize("drift", verdicts.DRIFTS)
def test_a_small_gain_is_confirmed_within_500_results(drift):
    assert np.median([verdicts.results_to_confirm(seed, drift) for seed in range(100)]) <= 500


@pytest.mark.parametrize("drift", ["trend", "cycle"])
def test_drift_alone_brings_no_claim_from_the_default_learner(drift):
    assert all(
        verdicts.always_covers(seed, drift, "normal", 0, rounds=400, learner="auto")
        for seed in range(8)
    )


@pytest.mark.parametrize("way", [1, -1])
def test_a_real_gain_shows_through_a_drift_the_other_way(way):
    study = rotund.Study(parameters=cube(2), control=0.1, maximize=way < 0)
    asks = measure(study, 1000, lambda ask, rng: way * (noisy_bowl(ask, rng) + ask.id / 200))
    status = study.status()
    true = np.mean([0.32 - np.sum((ask.action - 0.4) ** 2) for ask in asks])
    assert 0 < status.so_far.low < true < status.so_far.high
    assert status.trend.verdict == "worsened"
    assert "tuning has gained" in str(status) and "worse" not in str(status)
    assert np.mean([ask.control for ask in asks]) == pytest.approx(0.1, abs=0.03)
    assert all(not ask.action.any() for ask in asks if ask.control)
    study.confirm()
    measure(study, 200, lambda ask, rng: way * (noisy_bowl(ask, rng) + ask.id / 200))
    verdict = study.status().verdict
    assert (verdict.state, verdict.parameters) == ("better", status.parameters)
    assert verdict.low < 0.32 - np.sum((verdict.action - 0.4) ** 2) < verdict.high


def test_a_start_that_is_best_is_kept_without_a_claim():
    kept = 0
    for seed in range(10):
        study = rotund.Study(parameters=cube(4), control=0.1, seed=seed)
        measure(study, 800, lambda ask, rng: ask.action @ ask.action + 0.1 * rng.normal(), seed)
        assert study.status().so_far.low <= 0
        kept += not study.status().recommendation.any()
    assert kept >= 8
    study = rotund.Study(parameters=cube(1))
    study.confirm()
    assert (study.status().verdict.state, study.status().verdict.gain) == ("unclear", 0)
    assert "nothing to confirm" in str(study.status())


@pytest.mark.parametrize("learner", ["auto", "triples"])
@pytest.mark.parametrize("rounds", [30, 200])
def test_a_falling_metric_is_no_evidence_that_a_parameter_matters(rounds, learner):
    for seed in range(5):
        study = rotund.Study(parameters={"x": P(1, 2)}, learner=learner, seed=seed)
        measure(study, rounds, lambda ask, _: 200 - ask.id)
        status = study.status()
        assert (status.parameters, status.idle, status.matter, status.widen) == (
            {"x": 1},
            ("x",),
            (),
            (),
        )
        assert "No evidence" in str(status) and "change the space" not in str(status)
        assert "tuning has gained" not in str(status)


@pytest.mark.parametrize(
    ("noise", "budget", "rounds"), [(0, 60, 60), (0.02, 100, 100), (0.1, None, 1000)]
)
def test_parameters_that_do_nothing_stay_as_they_are(noise, budget, rounds):
    at_home = []
    for seed in range(6):
        study = rotund.Study(parameters=cube(5), budget=budget, seed=seed)
        measure(
            study,
            rounds,
            lambda ask, rng: np.sum((ask.action[:2] - 0.6) ** 2) + noise * rng.normal(),
            seed,
        )
        status = study.status()
        assert {"x0", "x1"} >= set(status.matter) > set()
        assert status.recommendation[:2] == pytest.approx([0.6, 0.6], abs=0.2)
        assert all(status.parameters[name] == 0 for name in status.idle)
        at_home.append(len(status.idle) / 3)
    assert np.mean(at_home) >= 0.8


@pytest.mark.parametrize("learner", ["auto", "triples"])
def test_a_gain_that_narrow_probes_no_longer_show_is_not_taken_back(learner):
    for seed in range(6):
        study = rotund.Study(parameters=balls(4), learner=learner, seed=seed)
        measure(
            study, 3000, lambda ask, rng: 10 * np.sum((ask.action - 0.3) ** 2) + rng.normal(), seed
        )
        assert np.sum((study.status().recommendation - 0.3) ** 2) < 0.05


def test_a_wider_region_is_advised_where_the_results_point_beyond_it():
    study = rotund.Study(parameters=cube(2))
    measure(
        study,
        600,
        lambda ask, rng: (ask.action[1] - 0.4) ** 2 - ask.action[0] + 0.05 * rng.normal(),
    )
    assert study.status().widen == ("x0",)
    study = rotund.Study(parameters=cube(1))
    measure(study, 600, lambda ask, rng: (ask.action[0] - 1) ** 2 + 0.05 * rng.normal())
    assert study.status().parameters["x0"] > 0.85 and not study.status().widen


@pytest.mark.parametrize("learner", ["auto", "triples"])
def test_steady_differences_between_workers_harm_no_learning(learner):
    def excess(seed, offset, workers):
        study = rotund.Study(parameters=balls(4), learner=learner, seed=seed)
        asks = measure(
            study,
            1500,
            lambda ask, rng: (
                10 * np.sum((ask.action - 0.3) ** 2) + 0.3 * rng.normal() + offset * (ask.id % 3)
            ),
            seed,
            workers,
        )
        return np.mean([10 * np.sum((ask.action - 0.3) ** 2) for ask in asks[750:]])

    plain, named, nameless = (
        np.mean([excess(seed, *case) for seed in range(6)])
        for case in ((0, [None]), (20, "abc"), (20, [None]))
    )
    assert named < 1.5 * plain < nameless / 10


def test_steady_differences_between_workers_harm_no_interval():
    def width(offset, workers):
        study = on_trial(precision=1e-9)
        measure(
            study,
            900,
            lambda ask, rng: rng.normal() - ask.action[0] + offset * (ask.id % 3),
            workers=workers,
        )
        verdict = study.status().verdict
        assert verdict.low < 0.5 < verdict.high
        return verdict.high - verdict.low

    assert width(1000, "abc") < 1.15 * width(0, [None])


@pytest.mark.parametrize("unit", [1e-170, 1e170])
def test_the_scale_of_the_losses_makes_no_difference(unit):
    def outcome(scale, effect):
        study = on_trial(limit=600, control=0.1)
        measure(study, 600, lambda ask, rng: scale * (rng.normal() - effect * ask.action[0]))
        status = study.status()
        assert scale > 1e-100 or status.trend.verdict == "unclear"
        return status.verdict.state, status.verdict.results, status.verdict.low / scale

    for effect, state in ((0, "unclear"), (2, "better")):
        assert outcome(unit, effect) == pytest.approx(outcome(1, effect))
        assert outcome(unit, effect)[0] == state


@pytest.mark.parametrize("at", [0, 2, 3, 5, 30])
@pytest.mark.parametrize("wild", [1e9, -1e9])
def test_one_outlier_neither_loses_a_verdict_nor_makes_one(at, wild):
    for effect, state in ((0, "unclear"), (1, "better")):
        study = on_trial(at, limit=1000)
        measure(
            study,
            1000,
            lambda ask, rng, size=effect: (
                wild if ask.id == at else rng.normal() - size * ask.action[0]
            ),
        )
        assert study.status().verdict.state == state


def test_rare_disasters_are_not_taken_for_outliers():
    study = on_trial(limit=3000, precision=0.01)
    measure(
        study,
        3000,
        lambda ask, rng: rng.normal() + (not ask.control) * (-0.3 + 500 * (rng.random() < 0.02)),
    )
    assert study.status().verdict.state == "worse"


@pytest.mark.parametrize("fate", [None, "abandon", "fail"])
def test_bad_results_that_never_come_make_no_gain(fate):
    for seed in range(20):
        study = on_trial(seed, limit=1000)
        measure(
            study,
            1200,
            lambda ask, rng: fate if (y := rng.normal()) > 0.8 and not ask.control else y,
            seed,
        )
        verdict = study.status().verdict
        assert verdict.state == ("worse" if fate == "fail" else "unclear")
        assert verdict.missing > 0 == verdict.missing_today


def test_bad_results_that_come_late_make_no_gain():
    claims = 0
    for seed in range(30):
        study, rng, due = on_trial(seed, limit=800), np.random.default_rng(seed), {}
        for t in range(1100):
            ask, loss = study.ask(), rng.normal()
            due.setdefault(t + 200 * (loss > 0 and not ask.control), []).append((ask.id, loss))
            for result in due.pop(t, []):
                study.tell(*result)
        claims += study.status().verdict.state in ("better", "worse")
    assert claims <= 2


def test_twenty_results_confirm_a_large_gain_however_the_coin_falls():
    states = []
    for seed in range(100):
        study = on_trial(seed, limit=20)
        measure(study, 20, lambda ask, rng: rng.normal() - 16 * ask.action[0], seed)
        states.append(study.status().verdict.state)
    assert states.count("better") >= 93


def test_nothing_is_known_at_first():
    assert rotund.Study(parameters=cube(1)).status().so_far is None
    status = rotund.Study(parameters=cube(1), control=0.2).status()
    assert (status.so_far.low, status.so_far.high, status.verdict.state) == (
        -math.inf,
        math.inf,
        "none",
    )
