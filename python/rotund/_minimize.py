"""Minimising a noisy function, in SciPy's manner."""

import math
from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from rotund._checks import Array, real_array, refuse_type, whole
from rotund._errors import Error
from rotund._progress import Report, reporting
from rotund._scipy_manner import (
    STOPPED,
    MinimizeResult,
    check_scipy_arguments,
    constraint_texts,
    limits,
    new_result,
    stop_test,
)
from rotund._sets import ActionSet
from rotund._study import Study
from rotund._study_types import Parameter

_BUDGET_PER_COORDINATE = 500
_LEAST_BUDGET = 4  # the default learner's first step, and one evaluation of the answer


def minimize(
    fun: Callable[..., float],
    x0: ArrayLike | None = None,
    args: tuple[object, ...] = (),
    *,
    radius: ArrayLike | None = None,
    budget: int | None = None,
    bounds: object = None,
    constraints: object = None,
    set: str | ActionSet | None = None,
    learner: str = "auto",
    seed: int = 0,
    callback: Callable[..., object] | None = None,
    progress: bool | Report = True,
    **scipy_arguments: object,
) -> MinimizeResult:
    """Minimise a noisy function within `bounds`, or within `radius` of `x0`.

    It is also a `method` for `scipy.optimize.minimize`, with these keywords as its `options`.

    Parameters
    ----------
    fun
        Called as `fun(x, *args)`, only within the region. A value that is not finite is a
        failure, from which the search keeps away.
    x0
        The start. With finite bounds it may be left out.
    radius
        Of the ball around `x0`: one number, or one for each coordinate. By default 1, but
        with the default set and learner, a coordinate with finite bounds takes all of them.
    budget
        The number of evaluations; by default 500 for each coordinate. The last twentieth, up to
        100, measure the answer.
    bounds
        Hard limits: a (min, max) pair for each coordinate, or a `scipy.optimize.Bounds`.
    constraints
        Linear: `scipy.optimize.LinearConstraint` objects, or texts such as "x[0] + x[1] <= 1".
    set
        The region's shape, before `radius` scales it. By default a Euclidean ball.
    learner, seed
        As for `Study`.
    callback
        Called after each evaluation of the search, as `callback(x)` with the recommendation or as
        `callback(intermediate_result)`, whose `fun` is the latest value seen. It may raise
        `StopIteration`.
    progress
        Whether a long search shows progress on standard error, or a function of the share done.
    """
    if not callable(fun):
        refuse_type("fun", "a function", fun)
    check_scipy_arguments(scipy_arguments)
    if radius is None and (set is not None or learner != "auto"):
        radius = 1.0
    parameters = _parameters(x0, radius, bounds)
    total = _BUDGET_PER_COORDINATE * len(parameters) if budget is None else whole("budget", budget)
    if total < _LEAST_BUDGET:
        raise Error(f"budget={total} must be at least {_LEAST_BUDGET}")
    checks = min(max(total // 20, 1), 100)
    objective = _Objective(fun, args if isinstance(args, tuple) else (args,))
    stops = None if callback is None else stop_test(callback)
    study = Study(
        set,
        learner,
        parameters=parameters,
        constraints=constraint_texts(constraints, len(parameters)),
        budget=total - checks,
        seed=seed,
    )
    stopped = False
    with study, reporting(progress) as advance:
        while objective.calls < total - checks and not stopped:
            ask = study.ask()
            loss = objective(ask.action)
            if math.isfinite(loss):
                study.tell(ask.id, loss)
            else:
                study.fail(ask.id)
            advance(objective.calls / total)
            if stops is not None:
                x = study.status().recommendation
                stopped = stops(new_result(x=x, fun=loss, nfev=objective.calls))
        status = study.status()
        # The least value seen would flatter a noisy function, so the answer is measured afresh.
        fresh = [objective(status.recommendation.copy()) for _ in range(1 if stopped else checks)]
    values = [value for value in fresh if math.isfinite(value)]
    code, message = _outcome(stopped, bool(values), status.at_edge, bool(status.widen))
    if failed := status.failed + len(fresh) - len(values):
        message += f" {failed:,} of {objective.calls:,} values were not finite."
    return new_result(
        message=message,
        success=code == 0,
        status=code,
        x=status.recommendation,
        fun=float(np.mean(values)) if values else math.nan,
        fun_stderr=float(np.std(values, ddof=1) / len(values) ** 0.5) if values[1:] else math.nan,
        at_edge=status.at_edge,
        nit=status.asked,
        nfev=objective.calls,
        nfailed=failed,
    )


class _Objective:
    def __init__(self, fun: Callable[..., object], args: tuple[object, ...]) -> None:
        self._fun, self._args = fun, args
        self.calls = 0

    def __call__(self, x: Array) -> float:
        self.calls += 1
        value = self._fun(x, *self._args)
        if isinstance(value, float):
            return value
        if value is None:
            refuse_type("fun's result", "a real number", value)
        array = real_array("fun's result", value)
        if array.size != 1:
            raise Error(f"fun must return one number, but returned the shape {array.shape}")
        return float(array.item())


def _outcome(stopped: bool, measured: bool, at_edge: bool, still_falls: bool) -> tuple[int, str]:
    if stopped:
        return STOPPED, "The callback raised StopIteration."
    if not measured:
        return 1, "fun is not finite at the recommendation."
    if at_edge:
        advice = "; a larger radius may do better" if still_falls else ""
        return 0, f"The budget is spent. x is at the region's edge{advice}."
    return 0, "The budget is spent."


def _parameters(x0: object, radius: object, bounds: object) -> dict[str, Parameter]:
    low, high = limits(bounds)
    if x0 is None and (bounds is None or radius is not None):
        raise Error("x0 may be left out only with bounds, and without a radius, a set or a learner")
    start = np.atleast_1d(real_array("bounds", low) if x0 is None else real_array("x0", x0))
    if start.ndim != 1 or not start.size:
        raise Error(f"x0 must be a vector, but has the shape {start.shape}")

    def spread(name: str, values: object) -> list[float]:
        array = real_array(name, values)
        if array.shape not in ((), (1,), start.shape):
            raise Error(f"{name} has the shape {array.shape}, but x0 has {start.shape}")
        return [float(value) for value in np.broadcast_to(array, start.shape)]

    def parameter(value: float, reach: float, least: float, most: float) -> Parameter:
        if least == most and (x0 is None or value == least):
            return Parameter(least)
        if radius is None and math.isfinite(most - least):
            return Parameter(None if x0 is None else value, min=least, max=most)
        if x0 is None:
            raise Error("without x0, every bound must be finite")
        return Parameter(value, reach, min=least, max=most)

    reaches = spread("radius", 1.0 if radius is None else radius)
    rows = zip(start.tolist(), reaches, spread("bounds", low), spread("bounds", high), strict=True)
    return {f"x[{i}]": parameter(*row) for i, row in enumerate(rows)}
