import pickle

import numpy as np
import pytest
import scipy.optimize

import rotund

BEST = np.array([1.5, -2.0, 0.5])
START = [1, -1, 0]


def noisy_bowl(sigma=0.05):
    rng = np.random.default_rng(0)
    return lambda x, floor=0.0: floor + np.sum((x - BEST) ** 2) + sigma * rng.normal()


def recorded(fun):
    points = []
    return points, lambda x: (points.append(x.copy()), fun(x))[1]


def test_a_noisy_bowl_is_minimised_and_its_value_is_not_flattered():
    result = rotund.minimize(noisy_bowl(), START, (7.0,), radius=2, budget=3000)
    assert result.success and not result.at_edge
    assert result.x == pytest.approx(BEST, abs=0.1)
    assert result.fun_stderr == pytest.approx(0.005, rel=0.3)
    assert result.fun == pytest.approx(7 + np.sum((result.x - BEST) ** 2), abs=0.015)
    assert pickle.loads(pickle.dumps(result))["nfev"] == result.nfev == 3000
    assert not hasattr(result, "jac")


@pytest.mark.parametrize("budget", [4, 5, 999])
def test_the_budget_the_region_and_the_bounds_hold(budget):
    points, fun = recorded(noisy_bowl())
    radius, bounds = [1, 0.5, 2], [(None, 1.2), (None, None), (0, 5)]
    rotund.minimize(fun, START, radius=radius, bounds=bounds, budget=budget)
    points = np.array(points)
    assert len(points) == budget
    assert np.linalg.norm((points - START) / radius, axis=1).max() <= 1 + 1e-12
    assert points[:, 0].max() <= 1.2 and points[:, 2].min() >= 0


def test_an_answer_at_the_edge_says_so():
    result = rotund.minimize(lambda x: x.sum(), [0, 0], set=rotund.LpBall(p=4))
    assert result.x == pytest.approx([-(0.5**0.25)] * 2, abs=0.05)
    assert result.at_edge and "larger radius" in result.message


def test_it_is_a_method_of_scipy():
    options = {"radius": 2, "budget": 600, "seed": 3}
    direct = rotund.minimize(noisy_bowl(), START, (1.0,), bounds=[(-3, 1.25)] * 3, **options)
    through = scipy.optimize.minimize(
        noisy_bowl(),
        START,
        args=(1.0,),
        method=rotund.minimize,
        bounds=scipy.optimize.Bounds(-3, 1.25),
        options=options,
    )
    assert np.array_equal(through.x, direct.x) and through.fun == direct.fun
    with pytest.warns(RuntimeWarning, match="tol"):
        scipy.optimize.minimize(noisy_bowl(), START, method=rotund.minimize, tol=1e-3)
    constraint = {"type": "eq", "fun": sum}
    with pytest.raises(rotund.Error, match="constraints"):
        scipy.optimize.minimize(noisy_bowl(), START, method=rotund.minimize, constraints=constraint)


def test_both_forms_of_callback_work_and_can_stop_it():
    seen = []
    result = rotund.minimize(noisy_bowl(), START, budget=100, callback=seen.append)
    assert len(seen) == result.nit and np.array_equal(seen[-1], result.x)

    def stop(intermediate_result):
        if intermediate_result.nfev == 10:
            raise StopIteration

    result = rotund.minimize(noisy_bowl(), START, callback=stop)
    assert (result.success, result.status, result.nit) == (False, 99, 10)


def test_values_that_are_not_finite_are_skipped():
    rng, fun = np.random.default_rng(1), noisy_bowl(0)
    result = rotund.minimize(lambda x: np.nan if rng.random() < 0.1 else fun(x), START, radius=2)
    assert result.x == pytest.approx(BEST, abs=0.1)
    assert result.nfailed == pytest.approx(result.nfev / 10, rel=0.3)
    assert f"{result.nfailed} of 1,500 values were not finite" in result.message
    assert not rotund.minimize(lambda x: np.inf, START, budget=20).success


def test_a_function_may_change_its_argument_and_return_an_array():
    def careless(x):
        x -= 0.5
        return x**2

    assert rotund.minimize(careless, 0).x == pytest.approx([0.5], abs=0.01)


@pytest.mark.parametrize(
    ("arguments", "error", "words"),
    [
        ({"fun": 3}, TypeError, "fun must be"),
        ({"fun": lambda x: None}, TypeError, "NoneType"),
        ({"fun": lambda x: x}, rotund.Error, "one number"),
        ({"fun": lambda x: 1 / 0}, ZeroDivisionError, "zero"),
        ({"x0": []}, rotund.Error, "x0"),
        ({"x0": [[1, 2]]}, rotund.Error, "x0"),
        ({"x0": [0, np.nan]}, rotund.Error, r"x\[1\]"),
        ({"radius": 0}, rotund.Error, "radius"),
        ({"radius": [1, 2]}, rotund.Error, "radius has the shape"),
        ({"budget": 3}, rotund.Error, "budget"),
        ({"bounds": (0, 1)}, rotund.Error, "pair"),
        ({"bounds": [(0, 1)] * 3}, rotund.Error, r"x\[1\].*between"),
        ({"maxiter": 5}, TypeError, "budget="),
    ],
)
def test_bad_arguments_are_named(arguments, error, words):
    with pytest.raises(error, match=words):
        rotund.minimize(**{"fun": noisy_bowl(), "x0": START} | arguments)


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_a_start_beside_a_failing_region_still_moves():
    result = rotund.minimize(lambda x: np.nan if x[0] > 1.01 else x @ x, [1, 2], budget=1000)
    assert result.x @ result.x < 3


def test_minimize_polishes_for_scipy():
    def polish(fun, x0, **arguments):
        found.append(rotund.minimize(fun, x0, budget=60, **arguments))
        return found[0]

    found, bounds = [], [(-5, 5)] * 3
    result = scipy.optimize.differential_evolution(
        noisy_bowl(0), bounds, maxiter=1, rng=1, polish=polish
    )
    assert result.x == pytest.approx(BEST, abs=1e-3)
    assert type(pickle.loads(pickle.dumps(found[0]))) is rotund.MinimizeResult


@pytest.mark.parametrize(
    "constraints", [scipy.optimize.LinearConstraint([[1, 1]], ub=0.4), "x[0] + x[1] <= 0.4"]
)
def test_minimize_takes_bounds_alone_and_linear_constraints(constraints):
    def bowl(x):
        assert x.sum() <= 0.4 + 1e-12
        return np.sum((x - [3, -2]) ** 2)

    found = rotund.minimize(bowl, bounds=[(-4, 4)] * 2, constraints=constraints, budget=80)
    assert found.x == pytest.approx([2.7, -2.3], abs=0.02)
