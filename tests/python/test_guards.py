"""Limits on other metrics."""

import guards
import numpy as np
import pytest
import verdicts
from safety_support import balls, cube, measure, on_trial

import rotund
from rotund import Guard


@pytest.mark.parametrize("aim", ["final", "live"])
@pytest.mark.parametrize("name", guards.PROBLEMS)
def test_the_recommendation_keeps_the_guards_and_most_of_the_gain(name, aim):
    kept, gain = np.mean([guards.judge_rotund(seed, name, aim=aim) for seed in range(4)], axis=0)
    assert kept >= 0.75 and gain >= 0.8


def test_a_time_out_is_tuned_without_a_flood_of_errors():
    problem = guards.PROBLEMS["Time-out, error rate of 500 requests"]
    study = rotund.Study(parameters=problem.parameters, guards=problem.guards)
    measure(study, 3000, lambda ask, rng: problem.sample(ask.parameters, rng))
    assert study.status().guards["errors"].mean < 0.0125
    assert problem.judge(study.status().parameters) == (True, pytest.approx(1, abs=0.1))


@pytest.mark.parametrize("named", [True, False])
@pytest.mark.parametrize("learner", ["triples", "spsa", "bmd:low=-3,high=3"])
def test_any_learner_is_steered(learner, named):
    space = {"parameters": balls(3)} if named else {"set": "lp:n=3"}
    study = rotund.Study(**space, learner=learner, guards={"heat": Guard(max=0.3)})
    asks = measure(
        study,
        4000,
        lambda ask, rng: (
            -ask.action[:2].sum() + 0.1 * rng.normal(),
            {"heat": ask.action[0] + 0.05 * rng.normal()},
        ),
    )
    best = study.status().recommendation
    assert best[0] < 0.315 and best[:2].sum() > 0.8 * (0.3 + 0.91**0.5)
    assert np.mean([ask.action[0] for ask in asks]) < 0.315
    assert max(np.linalg.norm(ask.action) for ask in asks) < 1 + 1e-9


@pytest.mark.parametrize("control", [None, 0.1])
@pytest.mark.parametrize("noise", [0, 0.1])
def test_settings_that_break_a_guard_today_are_named_and_left(noise, control):
    study = rotund.Study(parameters=cube(2), guards={"recall": Guard(min=0.3)}, control=control)
    measure(
        study,
        400,
        lambda ask, rng: (
            ask.action @ ask.action + noise * rng.normal(),
            {"recall": ask.action[0] + noise * rng.normal()},
        ),
    )
    status = study.status()
    assert status.guards["recall"].broken_today
    assert "already break the guard recall" in str(status)
    assert 0.285 < status.parameters["x0"] < 0.45


def test_a_choice_that_breaks_a_guard_is_not_recommended():
    space = {"mode": rotund.Parameter("safe", choices=["safe", "quick", "wild"])}
    for rounds in (30, 1500):
        study = rotund.Study(parameters=space, guards={"errors": Guard(max=0.1)})
        measure(
            study,
            rounds,
            lambda ask, rng: (
                0.1 * rng.normal() - ask.action[0],
                {"errors": [0.01, 0.05, 0.5][int(ask.action[0])] + 0.01 * rng.normal()},
            ),
        )
        assert study.status().parameters == {"mode": "quick"}


def test_a_gain_that_breaks_a_guard_is_refuted():
    study = on_trial(guards={"errors": Guard(max=0.05)})
    measure(
        study,
        1000,
        lambda ask, rng: (
            0.3 * rng.normal() - ask.action[0],
            {"errors": rng.random() < 0.01 + ask.action[0]},
        ),
    )
    assert (study.status().verdict.state, study.status().verdict.broken_guards) == (
        "worse",
        ("errors",),
    )


@pytest.mark.parametrize(("room", "least", "most"), [(-0.5, 0, 10), (0.5, 90, 100)])
def test_a_gain_near_a_limit_is_confirmed_only_inside_it(room, least, most):
    assert least <= sum(verdicts.passes_a_guard(seed, room, 40) for seed in range(100)) <= most


@pytest.mark.parametrize(("most", "results"), [(0.02, 50), (0, 200)])
def test_a_verdict_waits_until_a_rare_event_would_be_due(most, results):
    study, tried = on_trial(guards={"errors": Guard(max=most)}), 0
    while study.status().verdict.state == "running":
        ask = study.ask()
        tried += not ask.control
        study.tell(ask.id, ask.id % 3 - 50 * ask.action[0], {"errors": False})
    assert (study.status().verdict.state, tried) == ("better", results)


def test_a_corrected_guard_withdraws_the_verdict():
    study = on_trial(guards={"recall": Guard(min=0.9)})
    asks = measure(
        study, 60, lambda ask, rng: (rng.normal() - 20 * ask.action[0], {"recall": 0.92})
    )
    assert study.status().verdict.state == "better"
    study.correct(next(ask.id for ask in asks if not ask.control), -10, {"recall": 0.1})
    assert study.status().verdict.state == "unclear" and "may break a guard" in str(study.status())


def test_a_verdict_has_the_means_of_the_guards_at_its_own_settings():
    study = on_trial(guards={"memory": Guard(max=10)})
    measure(study, 12, lambda ask, rng: (rng.normal(), {"memory": 2 + 6 * ask.action[0]}))
    assert study.status().verdict.guards == {"memory": 5}
    assert "a mean of 5 at the settings on trial" in str(study.status())


def test_a_canary_backs_off_from_a_guard_that_every_tuned_ask_breaks():
    study = rotund.Study(parameters=cube(2), tolerance=10, guards={"errors": Guard(max=0.02)})
    measure(
        study,
        5000,
        lambda ask, rng: (
            rng.normal(),
            {"errors": rng.binomial(50, 0.005 if ask.control else 0.2) / 50},
        ),
    )
    assert study.status().guards["errors"].mean < 0.04


@pytest.mark.parametrize(
    ("given", "words"),
    [
        (None, "needs a value for the guard errors"),
        ({"errors": 0, "eror": 0}, "'eror' is no guard"),
        ({"errors": np.nan}, "must be a finite number"),
        ({"errors": 0, "ERRORS": 0}, "given twice"),
    ],
)
def test_a_bad_result_is_refused_and_can_be_told_again(given, words):
    study = rotund.Study(parameters=cube(1), guards={"errors": Guard(max=1)})
    asks = study.ask_many(2)
    with pytest.raises(rotund.Error, match=words):
        study.tell_many([ask.id for ask in asks], [1, 2], [{"errors": 0}, given])
    assert study.status().told == 0
    for _ in range(2):
        study.tell(0, 1, guards={"Errors": 0.5})
    with pytest.raises(rotund.Error, match="other guards"):
        study.tell(0, 1, guards={"errors": 0.25})
    study.correct(0, 1, guards={"errors": 0.25})
    assert (study.status().told, study.status().guards["errors"].mean) == (1, 0.25)


@pytest.mark.parametrize(
    ("limits", "words"),
    [
        ({"a": Guard()}, "needs a max or a min"),
        ({"a": Guard(min=2, max=1)}, "min below its max"),
        ({"Loss": Guard(max=1)}, "other than loss"),
        ({f"g{k}": Guard(max=1) for k in range(17)}, "limit of 16"),
    ],
)
def test_a_bad_guard_is_refused(limits, words):
    with pytest.raises(rotund.Error, match=words):
        rotund.Study(parameters=cube(1), guards=limits)


def test_guards_can_be_added_and_dropped_while_asks_are_open():
    study = rotund.Study(parameters=cube(2))
    measure(study, 30, lambda ask, _: -ask.action.sum())
    early = study.ask()
    study.change(guards={"heat": Guard(max=0.5)})
    study.tell(early.id, -early.action.sum())
    measure(study, 60, lambda ask, _: (-ask.action.sum(), {"heat": ask.action[0]}))
    assert study.status().recommendation == pytest.approx([0.5, 1], abs=0.05)
    late = study.ask()
    study.change(guards={})
    study.tell(late.id, -late.action.sum(), {"heat": late.action[0]})
    assert study.to_frame()["heat"].notna().sum() == 61
