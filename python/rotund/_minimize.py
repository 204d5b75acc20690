"""Minimising a noisy function, in SciPy's manner."""

import math
from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from rotund._checks import Array, real_array, refuse_type, whole
from rotund._errors import Error
from rotund._progress import Report, reporting
from rotund._scipy_manner import STOPPED, MinimizeResult, check_scipy_arguments, limits, stop_test
from rotund._sets import ActionSet
from rotund._study import Study
from rotund._study_types import Parameter

_BUDGET_PER_COORDINATE = 500
_LEAST_BUDGET = 4  # the default learner's first step, and one evaluation of the answer


def minimize(
    fun: Callable[..., float],
    x0: ArrayLike,
    args: tuple[object, ...] = (),
    *,
    radius: ArrayLike = 1.0,
    budget: int | None = None,
    bounds: object = None,
    set: str | ActionSet | None = None,
    learner: str = "auto",
    seed: int = 0,
    callback: Callable[..., object] | None = None,
    progress: bool | Report = True,
    **scipy_arguments: object,
) -> MinimizeResult:
    """Minimise a noisy function within `radius` of `x0`.

    It is also a `method` for `scipy.optimize.minimize`, with these keywords as its `options`.

    Parameters
    ----------
    fun
        Called as `fun(x, *args)`, only within the region. A value that is not finite is skipped.
    radius
        Of the ball around `x0`: one number, or one for each coordinate.
    budget
        The number of evaluations; by default 500 for each coordinate. The last twentieth, up to
        100, measure the answer.
    bounds
        Hard limits: a (min, max) pair for each coordinate, or a `scipy.optimize.Bounds`.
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
    parameters = _parameters(x0, radius, bounds)
    total = _BUDGET_PER_COORDINATE * len(parameters) if budget is None else whole("budget", budget)
    if total < _LEAST_BUDGET:
        raise Error(f"budget={total} must be at least {_LEAST_BUDGET}")
    checks = min(max(total // 20, 1), 100)
    objective = _Objective(fun, args if isinstance(args, tuple) else (args,))
    stops = None if callback is None else stop_test(callback)
    study = Study(set, learner, parameters=parameters, seed=seed)
    stopped = False
    with study, reporting(progress) as advance:
        while objective.calls < total - checks and not stopped:
            ask = study.ask()
            loss = objective(ask.action)
            if math.isfinite(loss):
                study.tell(ask.id, loss)
            else:
                study.abandon(ask.id)
            advance(objective.calls / total)
            if stops is not None:
                x = study.status().recommendation
                stopped = stops(MinimizeResult(x=x, fun=loss, nfev=objective.calls))
        status = study.status()
        # The least value seen would flatter a noisy function, so the answer is measured afresh.
        fresh = [objective(status.recommendation.copy()) for _ in range(1 if stopped else checks)]
    values = [value for value in fresh if math.isfinite(value)]
    code, message = _outcome(stopped, bool(values), status.at_edge)
    if failed := status.abandoned + len(fresh) - len(values):
        message += (
            f" {failed:,} of {objective.calls:,} values were not finite; if fun fails in a part of "
            "the region, that can stall the search, so keep it out with bounds=."
        )
    return MinimizeResult(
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


def _outcome(stopped: bool, measured: bool, at_edge: bool) -> tuple[int, str]:
    if stopped:
        return STOPPED, "The callback raised StopIteration."
    if not measured:
        return 1, "fun is not finite at the recommendation."
    if at_edge:
        return 0, "The budget is spent. x is at the region's edge; a larger radius may do better."
    return 0, "The budget is spent."


def _parameters(x0: object, radius: object, bounds: object) -> dict[str, Parameter]:
    start = np.atleast_1d(real_array("x0", x0))
    if start.ndim != 1 or not start.size:
        raise Error(f"x0 must be a vector, but has the shape {start.shape}")

    def spread(name: str, values: object) -> list[float]:
        array = real_array(name, values)
        if array.shape not in ((), (1,), start.shape):
            raise Error(f"{name} has the shape {array.shape}, but x0 has {start.shape}")
        return [float(value) for value in np.broadcast_to(array, start.shape)]

    low, high = limits(bounds)
    rows = zip(
        start, spread("radius", radius), spread("bounds", low), spread("bounds", high), strict=True
    )
    return {
        f"x[{i}]": Parameter(value, reach, min=least, max=most)
        for i, (value, reach, least, most) in enumerate(rows)
    }
