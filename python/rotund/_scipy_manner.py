"""SciPy's conventions for a minimiser's result, keywords, bounds and callback, without SciPy."""

import inspect
import math
import sys
import warnings
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np

from rotund._checks import Array
from rotund._errors import Error

STOPPED = 99  # the status after a callback's StopIteration


class MinimizeResult(dict[str, Any]):
    """What `minimize` found. As in SciPy, its entries are also attributes.

    Attributes
    ----------
    x
        The recommendation.
    fun, fun_stderr
        The mean of fresh evaluations at `x`, and its standard error, which is NaN for just one.
    nfev, nit, nfailed
        Evaluations in all, those that the learner asked for, and those that were not finite.
    at_edge
        `x` presses against the region's edge, so a better point may lie beyond.
    success, status, message
        `status` is 0, 1 if `fun` is not finite at `x`, or 99 if the callback stopped the search.
    """

    x: Array
    fun: float
    fun_stderr: float
    nfev: int
    nit: int
    nfailed: int
    at_edge: bool
    success: bool
    status: int
    message: str

    def __getattr__(self, name: str) -> Any:
        try:
            return self[name]
        except KeyError:
            raise AttributeError(name) from None

    def __setattr__(self, name: str, value: object) -> None:
        self[name] = value

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self]

    def __repr__(self) -> str:
        return "\n".join(f"{name:>10}: {value}" for name, value in self.items())


@cache
def _also(base: type) -> type[MinimizeResult]:
    def reduce(result: MinimizeResult) -> tuple[object, ...]:
        return MinimizeResult, (dict(result),)  # so that it opens without SciPy

    return type("MinimizeResult", (MinimizeResult, base), {"__reduce__": reduce})


def new_result(**entries: object) -> MinimizeResult:
    """It is an `OptimizeResult` too for a program that has loaded SciPy's, which may check."""
    scipy = sys.modules.get("scipy.optimize")
    return (MinimizeResult if scipy is None else _also(scipy.OptimizeResult))(**entries)


def constraint_texts(constraints: Any, size: int) -> list[str]:
    """From texts in x[0], x[1], ... or from `scipy.optimize.LinearConstraint` objects."""
    texts = []
    for one in constraints if isinstance(constraints, list | tuple) else [constraints]:
        if isinstance(one, str):
            texts.append(one)
        elif hasattr(one, "A"):
            texts += _linear_texts(one, size)
        elif one is not None:
            raise Error('constraints must be linear: a LinearConstraint, or "x[0] + 2*x[1] <= 1"')
    return texts


def _linear_texts(constraint: Any, size: int) -> list[str]:
    dense = constraint.A.toarray() if hasattr(constraint.A, "toarray") else constraint.A
    matrix = np.atleast_2d(np.asarray(dense, dtype=float))
    if matrix.shape[1] != size:
        raise Error(f"a constraint has {matrix.shape[1]} columns, but x has {size} coordinates")
    lows, highs = (np.broadcast_to(b, len(matrix)).tolist() for b in (constraint.lb, constraint.ub))
    texts = []
    for row, low, high in zip(matrix.tolist(), lows, highs, strict=True):
        total = " ".join(f"{factor:+}*x[{i}]" for i, factor in enumerate(row) if factor) or "0"
        sides = [("==", low)] if low == high else [(">=", low), ("<=", high)]
        texts += [f"{total} {sign} {limit}" for sign, limit in sides if not math.isinf(limit)]
    return texts


def check_scipy_arguments(arguments: dict[str, object]) -> None:
    """SciPy passes all of its own arguments, and later versions may pass more, as None."""
    for name, value in arguments.items():
        if value is None or value is False or (isinstance(value, tuple | list) and not value):
            continue
        if name in ("jac", "hess", "hessp", "tol", "disp"):
            warnings.warn(f"rotund.minimize does not use {name}", RuntimeWarning, stacklevel=3)
        else:
            hint = "; use budget=" if name in ("maxiter", "maxfev", "maxfun") else ""
            raise TypeError(f"unexpected keyword argument {name!r}{hint}")


def limits(bounds: Any) -> tuple[object, object]:
    """The lower and the upper bounds, from None, pairs or a `scipy.optimize.Bounds`."""
    if bounds is None:
        return -math.inf, math.inf
    if hasattr(bounds, "lb"):
        return bounds.lb, bounds.ub
    try:
        listed = [(least, most) for least, most in bounds]
    except (TypeError, ValueError) as error:
        raise Error("bounds must be a (min, max) pair for each coordinate") from error
    return (
        [-math.inf if least is None else least for least, _ in listed],
        [math.inf if most is None else most for _, most in listed],
    )


def stop_test(callback: Callable[..., object]) -> Callable[[MinimizeResult], bool]:
    """Call back in either of SciPy's two forms."""
    try:
        whole_result = list(inspect.signature(callback).parameters) == ["intermediate_result"]
    except ValueError:  # a built-in function
        whole_result = False

    def stops(result: MinimizeResult) -> bool:
        try:
            callback(intermediate_result=result) if whole_result else callback(result.x)
        except StopIteration:
            return True
        return False

    return stops
