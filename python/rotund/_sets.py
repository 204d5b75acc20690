"""What a set is, and how one reaches the C++ library."""

import weakref
from abc import ABC, abstractmethod
from dataclasses import dataclass

from numpy.typing import ArrayLike

from rotund import _core
from rotund._checks import Array, flag, optional, real, real_array, refuse_type, seed_text, whole
from rotund._errors import Error

_OPTIONAL = ("probe_radius", "alpha", "inner_radius", "outer_radius")


@dataclass(frozen=True, kw_only=True)
class SetConstants:
    """What `bmd` and its bounds need to know of a set K.

    Attributes
    ----------
    probe_radius
        An r with ±r·eᵢ in K for every axis i; larger is better. `bmd` needs it.
    alpha, q
        K is (alpha, q)-uniformly convex. The bounds need these and the next two.
    inner_radius, outer_radius
        Of an lq ball inside K, and of an l-infinity ball around it.
    smooth, curved
        The boundary has no corners; it has no flat parts.
    """

    probe_radius: float | None = None
    alpha: float | None = None
    q: float = 2.0
    inner_radius: float | None = None
    outer_radius: float | None = None
    smooth: bool = True
    curved: bool = True


class ActionSet(ABC):
    """A compact convex set K, symmetric about 0. To make your own, define `support`.

    With H(d) the largest <d, x> over K, reached at V(d), it must obey for all d, e and t > 0

        H(d) = <d, V(d)>      <d, V(e)> <= H(d)      H(t d) = t H(d)      H(-d) = H(d) > 0

    `check_set` tests these, and the constants. Any thread may call the methods.
    """

    def __init__(self, dimension: int) -> None:
        self.dimension = dimension

    @abstractmethod
    def support(self, direction: Array) -> tuple[float, ArrayLike]:
        """Return H(direction) and V(direction). The library never passes a zero direction."""

    def gauge(self, point: Array) -> float | None:
        """Optional: return the least t >= 0 with the point in t·K."""
        return None

    def constants(self) -> SetConstants:
        """Optional: return what `bmd` needs."""
        return SetConstants()

    def _native_spec(self) -> str | None:
        """The spec from which the C++ library builds this very set, if there is one."""
        return None


class Oracle:
    """A set written in Python, as C++ calls it: its answers are checked and converted here."""

    def __init__(self, custom: ActionSet) -> None:
        self._name = type(custom).__name__
        if not hasattr(custom, "dimension"):
            raise TypeError(f"{self._name}.__init__ must call super().__init__(dimension)")
        # The collector cannot see through C++, so whoever uses the oracle keeps the set.
        self._set: ActionSet = weakref.proxy(custom)
        self.dimension = whole(f"{self._name}.dimension", custom.dimension)
        constants = custom.constants()
        if not isinstance(constants, SetConstants):
            refuse_type(f"{self._name}.constants()", "a SetConstants", constants)
        self.constants = {
            **{name: optional(real, name, getattr(constants, name)) for name in _OPTIONAL},
            "q": real("q", constants.q),
            "smooth": flag("smooth", constants.smooth),
            "curved": flag("curved", constants.curved),
        }

    def support(self, direction: Array) -> tuple[float, Array]:
        answer = self._set.support(direction)
        if not isinstance(answer, tuple) or len(answer) != 2:
            refuse_type(f"{self._name}.support's result", "a pair (value, maximiser)", answer)
        value = real("the value of a set's support", answer[0])
        maximiser = real_array("a set's maximiser", answer[1])
        if maximiser.shape != (self.dimension,):
            raise Error(
                f"{self._name}.support gave a maximiser of the shape {maximiser.shape}, "
                f"not ({self.dimension},)"
            )
        return value, maximiser

    def gauge(self, point: Array) -> float | None:
        gauge = optional(real, "a set's gauge", self._set.gauge(point))
        if gauge is not None and not gauge >= 0:
            raise Error(f"{self._name}.gauge must give a number from 0 up, but gave {gauge}")
        return gauge


def spec_of(chosen: object) -> str | None:
    """The spec of a set, or None if Python code defines it."""
    if isinstance(chosen, str):
        return chosen
    if not isinstance(chosen, ActionSet):
        refuse_type("the set", "a spec such as 'lp:n=10,p=2' or an ActionSet", chosen)
    return chosen._native_spec()


def native_set(chosen: str | ActionSet) -> str | Oracle:
    """The set as `_core` takes it. The caller keeps `chosen` alive while that is in use."""
    if isinstance(chosen, str):
        return chosen
    return spec_of(chosen) or Oracle(chosen)


def check_set(set: str | ActionSet, *, seed: int = 0) -> list[str]:
    """Test a set's identities and constants. Return a sentence for each that fails."""
    return _core.check_set(native_set(set), seed_text("seed", seed))
