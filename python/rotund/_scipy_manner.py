"""SciPy's conventions for a minimiser's result, keywords, bounds and callback, without SciPy."""

import inspect
import math
import warnings
from collections.abc import Callable
from typing import Any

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


def check_scipy_arguments(arguments: dict[str, object]) -> None:
    """SciPy passes all of its own arguments, and later versions may pass more, as None."""
    for name, value in arguments.items():
        if value is None or value is False or (isinstance(value, tuple | list) and not value):
            continue
        if name in ("jac", "hess", "hessp", "tol", "disp"):
            warnings.warn(f"rotund.minimize does not use {name}", RuntimeWarning, stacklevel=3)
        elif name == "constraints":
            raise Error("constraints are not supported; shape the region with bounds= and set=")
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
