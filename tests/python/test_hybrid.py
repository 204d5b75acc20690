"""What the default learner promises, with few results and with many."""

import copy
import math
import pickle
import sys
import threading

import numpy as np
import pytest

import rotund
from rotund import Parameter as P

AIMS = pytest.mark.parametrize("aim", ["live", "final"])
SPELLINGS = pytest.mark.parametrize("radius", [True, False], ids=["radius", "range"])


def box(n):
    return {f"x{i}": P(0.0, min=-1, max=1) for i in range(n)}


def around(value, reach, radius, **bounds):
    if radius:
        return P(value, reach, **bounds)
    return P(value, **{"min": value - reach, "max": value + reach} | bounds)


def play(study, rounds, loss, give_up="fail"):
    actions = []
    for _ in range(rounds):
        ask = study.ask()
        value = loss(ask.action)
        getattr(study, give_up)(ask.id) if math.isnan(value) else study.tell(ask.id, value)
        actions.append(ask.action)
    return np.array(actions)


def noisy_bowl(deviation, seed=0, centre=0.4):
    rng = np.random.default_rng(seed)
    return lambda x: np.sum((x - centre) ** 2) + deviation * rng.normal()


@SPELLINGS
@pytest.mark.parametrize("seed", range(4))
def test_a_parameter_leaves_its_bound(radius, seed):
    parameters = {"a": around(0, 1, radius, min=-0.3), "b": around(0, 1, radius, max=0)}
    study = rotund.Study(parameters=parameters, seed=seed)
    play(study, 3000, np.sum)
    assert study.status().recommendation == pytest.approx(
        [-0.3, -0.954 if radius else -1], abs=0.02
    )


@pytest.mark.parametrize("radius", [1, None])
def test_minimize_finds_the_bottom_between_narrow_bounds(radius):
    found = rotund.minimize(lambda x: (x[0] - 0.03) ** 2, [0.05], bounds=[(0, 0.1)], radius=radius)
    assert found.x == pytest.approx([0.03], abs=1e-5)


@pytest.mark.parametrize("radius", [1, None])
def test_equal_bounds_fix_a_coordinate(radius):
    bounds = [(-1, 1), (1, 1)]
    found = rotund.minimize(noisy_bowl(0), [0, 1], bounds=bounds, radius=radius, budget=40)
    assert found.x == pytest.approx([0.4, 1], abs=1e-3)


@SPELLINGS
def test_steps_of_a_tenth_are_exact(radius):
    study = rotund.Study(parameters={"x": around(0, 1, radius, step=0.1)})
    assert set(play(study, 400, noisy_bowl(0.1)).ravel()) <= {k / 10 for k in range(-10, 11)}


def test_powers_of_two_are_choices():
    study = rotund.Study(parameters={"size": P(4096, choices=[2**k for k in range(8, 16)])})
    for _ in range(30):
        ask = study.ask()
        study.tell(ask.id, abs(math.log2(ask.parameters["size"]) - 10))
    assert study.status().parameters == {"size": 1024}


@SPELLINGS
@pytest.mark.parametrize("edge", [14, 12])
def test_tune_stops_just_short_of_a_crash(cli, radius, edge):
    region = "radius = 10" if radius else "min = 0\nmax = 20"
    cli.write("space.toml", f"[parameters.x]\nvalue = 10\n{region}")
    program = ["awk", f"BEGIN {{ x = ARGV[1] + 0; if (x > {edge}) exit 1; print 100 - x }}", "{x}"]
    cli("tune", "s.db", "--space", "space.toml", "--budget", 100, "--", *program)
    status = cli.json("status", "s.db")
    assert edge - 0.05 < status["parameters"]["x"] <= edge
    assert 0 < status["failed"] <= 20


@AIMS
@SPELLINGS
@pytest.mark.parametrize("give_up", ["fail", "abandon"])
@pytest.mark.parametrize(("rounds", "noise"), [(100, 0), (100, 0.3), (3000, 0), (3000, 0.3)])
def test_a_recommendation_lies_where_results_came_back(aim, radius, give_up, rounds, noise):
    rng = np.random.default_rng(1)
    study = rotund.Study(
        parameters={"x": around(10, 10, radius), "y": around(0, 1, radius)}, aim=aim
    )
    play(study, rounds, lambda x: math.nan if x[0] > 14 else noise * rng.normal() - x[0], give_up)
    status = study.status()
    assert 13 < status.parameters["x"] <= 14
    assert status.failed + status.abandoned < (25 if rounds == 100 else 200)


@AIMS
def test_failures_by_chance_do_not_stall_it(aim):
    bowl, rng = noisy_bowl(0.1), np.random.default_rng(2)
    study = rotund.Study(parameters=box(4), aim=aim)
    play(study, 4000, lambda x: math.nan if rng.random() < 0.3 else bowl(x))
    assert study.status().recommendation == pytest.approx([0.4] * 4, abs=0.1)


@pytest.mark.parametrize("seed", range(6))
def test_a_good_start_is_kept_when_results_outnumber_the_model(seed):
    gap = 6 * 0.15**2
    parameters = {f"x{i}": P(0.55, min=-5, max=5) for i in range(6)}
    study = rotund.Study(parameters=parameters, aim="final", budget=300, seed=seed)
    bowl = noisy_bowl(gap / 2, seed)
    play(study, 140, bowl)
    for _ in range(16):
        play(study, 10, bowl)
        assert np.sum((study.status().recommendation - 0.4) ** 2) < 2 * gap


@pytest.mark.parametrize("seed", range(4))
def test_failures_of_a_mistyped_command_are_forgotten(seed):
    space = {"mode": P("a", choices=list("abcd")), "x": P(0.8, min=0, max=1)}
    study = rotund.Study(parameters=space, budget=50, seed=seed)
    for _ in range(20):
        study.fail(study.ask().id)
    asked = []
    for _ in range(30):
        ask = study.ask()
        asked.append(settings := ask.parameters)
        study.tell(ask.id, (settings["mode"] != "c") + (settings["x"] - 0.3) ** 2)
    assert {"mode": "a", "x": 0.8} in asked[:3]
    assert study.status().parameters == {"mode": "c", "x": pytest.approx(0.3, abs=0.02)}


def test_a_start_that_fails_is_left():
    study = rotund.Study(parameters=box(2))
    play(study, 60, lambda x: math.nan if x[0] < 0.3 else np.sum((x - 0.6) ** 2))
    assert study.status().recommendation == pytest.approx([0.6, 0.6], abs=0.05)


STUDIES = pytest.mark.parametrize(
    "space",
    [{"set": "lp:n=4"}, {"parameters": box(4)}, {"parameters": dict.fromkeys("abcd", P(0, 1))}],
    ids=["bare", "range", "radius"],
)


@STUDIES
@pytest.mark.parametrize("noise", [0, 0.05])
def test_it_recovers_from_huge_penalties(space, noise):
    study, bowl = rotund.Study(**space), noisy_bowl(noise)
    rng = np.random.default_rng(3)
    play(study, 600, lambda x: 1e9 if rng.random() < 0.3 else bowl(x))
    play(study, 3000, bowl)
    assert study.status().recommendation == pytest.approx([0.4] * 4, abs=0.07)


@STUDIES
def test_it_learns_from_the_asks_that_explore(space):
    study, bowl = rotund.Study(**space), noisy_bowl(0.05)
    for _ in range(3000):
        if (ask := study.ask()).explore:
            study.tell(ask.id, bowl(ask.action))
    assert study.status().recommendation == pytest.approx([0.4] * 4, abs=0.07)


@SPELLINGS
def test_a_frame_has_integers(radius):
    study = rotund.Study(parameters={"n": around(8, 4, radius, step=1)})
    play(study, 5, np.sum)
    assert study.to_frame().n.dtype == np.int64


MIXED = box(3) | {"c": P(choices=["a", "b", "c"]), "k": P(3, min=0, max=9, step=1)}


@AIMS
def test_it_resumes_exactly_whatever_is_looked_at(aim, tmp_path):
    unbroken = rotund.Study(parameters=MIXED, aim=aim)
    twin, path = copy.copy(unbroken), tmp_path / "s.db"
    rotund.Study(parameters=MIXED, aim=aim, path=path).close()
    bowl, late = noisy_bowl(0.3), []
    for _ in range(70):
        twin.status()
        twin = pickle.loads(pickle.dumps(twin))
        with rotund.Study(path=path) as stored:
            batches = [study.ask_many(5) for study in (unbroken, twin, stored)]
            assert len({str([ask.parameters for ask in batch]) for batch in batches}) == 1
            for study in (unbroken, twin, stored):
                study.tell_many([id for id, _ in late[1:]], [loss for _, loss in late[1:]])
                for id, _ in late[:1]:
                    study.fail(id)
            late = [(ask.id, bowl(ask.action)) for ask in batches[0][::-1]]


@AIMS
@pytest.mark.parametrize("noise", [0, 0.3])
def test_the_scale_and_sense_of_the_loss_make_no_difference(aim, noise):
    def asks(factor):
        study, bowl = (
            rotund.Study(parameters=MIXED, aim=aim, maximize=factor < 0),
            noisy_bowl(noise),
        )
        return play(study, 450, lambda x: factor * bowl(x))

    assert asks(2.0**-400) == pytest.approx(asks(-(2.0**400)), abs=1e-6)


@pytest.mark.parametrize("rounds", [60, 3000])
def test_an_offset_does_no_harm(rounds):
    study, bowl = rotund.Study(parameters=box(3), budget=rounds), noisy_bowl(0.02)
    play(study, rounds, lambda x: 1e9 + bowl(x))
    assert study.status().recommendation == pytest.approx([0.4] * 3, abs=0.1)
    assert study.status().expected_loss == pytest.approx(1e9, abs=0.05)


@AIMS
def test_a_batch_does_not_repeat_itself(aim):
    study = rotund.Study(parameters=box(3), aim=aim)
    for _ in range(8):
        asks = study.ask_many(8)
        assert len({ask.action.tobytes() for ask in asks}) == 8
        study.tell_many([ask.id for ask in asks], [noisy_bowl(0)(ask.action) for ask in asks])
    assert study.status().recommendation == pytest.approx([0.4] * 3, abs=0.05)


def test_an_oblique_valley_is_followed_to_its_end():
    turn = np.linalg.qr(np.random.default_rng(4).normal(size=(8, 8)))[0]
    scales = np.geomspace(1, 100, 8)
    found = rotund.minimize(
        lambda x: np.sum((scales * (turn @ (x - 0.4))) ** 2), bounds=[(-1, 1)] * 8
    )
    assert found.x == pytest.approx([0.4] * 8, abs=0.01)


def test_it_follows_a_best_choice_and_a_best_number_that_jump():
    followed = np.zeros(2)
    for seed in range(10):
        study = rotund.Study(parameters=box(2) | {"c": P(choices=["a", "b", "c"])}, seed=seed)
        for k, (centre, choice) in enumerate([(0.4, 1), (-0.3, 2)]):
            bowl = noisy_bowl(0.1, centre=centre)
            play(study, 4000, lambda x, f=bowl, best=choice: f(x[:2]) + 0.3 * (x[2] != best))
            followed[k] += study.status().recommendation == pytest.approx(
                [centre, centre, choice], abs=0.1
            )
    assert min(followed) >= 7


def test_two_hundred_parameters_work():
    study, bowl = rotund.Study(parameters=box(200), budget=20_000), noisy_bowl(0.5)
    play(study, 20_000, bowl)
    assert np.sum((study.status().recommendation - 0.4) ** 2) < 0.03 * 200 * 0.4**2


def test_a_slow_ask_lets_other_threads_run():
    study, ticks, done = rotund.Study(parameters=box(20), aim="final"), [], threading.Event()

    def tick():
        while not done.wait(0.0001):
            ticks.append(None)

    play(study, 100, noisy_bowl(0))
    interval, ticker = sys.getswitchinterval(), threading.Thread(target=tick)
    sys.setswitchinterval(1000)  # so that only a release of the GIL lets it in
    try:
        ticker.start()
        before = len(ticks)
        for _ in range(30):
            study.ask()
        assert len(ticks) > before
    finally:
        done.set()
        sys.setswitchinterval(interval)
