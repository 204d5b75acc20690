"""What goes into a study and comes out of it."""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any, Literal, TypeAlias

from rotund._checks import Array

Value: TypeAlias = bool | int | float | str


@dataclass(frozen=True)
class Parameter:
    """A setting to tune: in a range, among choices, or within a radius of today's value.

    With a value alone, it is fixed.

    Attributes
    ----------
    value
        Today's value. A range or choices may do without.
    radius
        How far it may move either way. With `log`, a factor above 1.
    min, max
        Hard bounds. Without a radius, they are the range.
    step
        It moves from `value`, or from `min`, in multiples of this. Whole ones make an integer.
    choices
        Texts, booleans, or numbers, which keep their order.
    when
        It is left out of an ask unless each of these parameters has one of the values given.
    """

    value: Value | None = None
    radius: float | None = None
    _: KW_ONLY
    min: float | None = None
    max: float | None = None
    log: bool = False
    step: float | None = None
    choices: Sequence[Value] | None = field(default=None, hash=False)
    when: Mapping[str, Value | Sequence[Value]] | None = field(default=None, hash=False)


# bindings/ask_maker.cpp fills these slots directly.
@dataclass(frozen=True, slots=True, eq=False, kw_only=True)
class Ask:
    """An action to try.

    Attributes
    ----------
    id
        What to tell its loss under.
    action
        Yours to keep or change. A choice is its index, and a parameter that is left out is NaN.
    explore
        It is a probe. `bmd` and `bcl` need the losses of their probes only.
    parameters
        The action by name, if the study has named parameters.
    """

    id: int
    action: Array
    explore: bool
    parameters: dict[str, Any]


@dataclass(frozen=True, kw_only=True)
class Trend:
    """A study's first results against its latest. `stderr` is that of the means' difference."""

    verdict: Literal["unclear", "improved", "worsened"]
    early_count: int
    early_mean: float
    recent_count: int
    recent_mean: float
    stderr: float


@dataclass(frozen=True, eq=False, kw_only=True)
class BestSeen:
    """The best single result, which flatters under noise. A bare set in memory keeps no action."""

    id: int
    action: Array
    parameters: dict[str, Any]
    loss: float


@dataclass(frozen=True, eq=False, kw_only=True)
class Status:
    """Where a study stands. Printing it gives the verdicts in words.

    Attributes
    ----------
    recommendation, parameters
        The best action so far, as an array and by name.
    trend
        None until there are results enough.
    reach
        The share of the way from the centre to the region's edge, if the set has a gauge.
    at_edge
        The recommendation presses against that edge, so a better one may lie beyond.
    at_bounds
        The parameters that it holds at a hard bound.
    expected_loss
        At the recommendation, if the learner has an estimate.
    """

    asked: int
    told: int
    pending: int
    abandoned: int
    expired: int
    recommendation: Array
    parameters: dict[str, Any]
    trend: Trend | None
    reach: float | None
    at_edge: bool
    at_bounds: tuple[str, ...]
    failed: int = 0
    best_seen: BestSeen | None = None
    expected_loss: float | None = None
    _verdicts: tuple[str, ...] = field(repr=False)

    def __str__(self) -> str:
        counts = (
            f"{self.asked:,} asked, {self.told:,} told, {self.pending:,} pending, "
            f"{self.abandoned:,} abandoned, {self.expired:,} expired"
            + (f", {self.failed:,} failed." if self.failed else ".")
        )
        named = ", ".join(
            f"{name}={format(value, '.6g') if isinstance(value, float) else value}"
            for name, value in self.parameters.items()
        )
        return "\n".join([counts, f"Recommended: {named or self.recommendation}", *self._verdicts])
