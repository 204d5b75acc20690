"""What goes into a study and comes out of it."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, fields
from typing import Any, Literal, TypeAlias

import numpy as np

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


@dataclass(frozen=True, kw_only=True)
class Guard:
    """A limit on the mean of another metric than the loss."""

    min: float | None = None
    max: float | None = None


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
    control
        It is today's settings, to compare the others with.
    """

    id: int
    action: Array
    explore: bool
    parameters: dict[str, Any]
    control: bool = False


def _restore_ask(ask: Ask, state: list[object]) -> None:
    """Release 0.1 pickled no `control`."""
    for each, value in zip(fields(Ask), [*state, False], strict=False):
        object.__setattr__(ask, each.name, value)


# A dataclass with slots overwrites a method of this name.
Ask.__setstate__ = _restore_ask  # type: ignore[attr-defined]


@dataclass(frozen=True, eq=False, kw_only=True)
class Gain:
    """How much better than today's settings something is, in the loss's units.

    Attributes
    ----------
    low, high
        They hold at 95% however often one looks, and are infinite until there are results enough.
    today
        The mean loss of today's settings meanwhile.
    outlier
        The ask whose result lies far beyond all the others, if one does.
    """

    gain: float = 0.0
    low: float = -math.inf
    high: float = math.inf
    results: int = 0
    today: float | None = None
    outlier: int | None = None


@dataclass(frozen=True, eq=False, kw_only=True)
class Verdict(Gain):
    """Where a confirmation stands.

    Attributes
    ----------
    action, parameters
        The settings on trial.
    broken_guards
        Those that they are shown to break, which makes them worse whatever they gain.
    missing, missing_today
        Its asks that failed or were lost, on either side.
    guards
        The guards' means at the settings on trial.
    outdated
        The space, its guards or today's settings have been changed since.
    """

    state: Literal["none", "running", "better", "worse", "unclear"] = "none"
    action: Array = field(default_factory=lambda: np.empty(0))
    parameters: dict[str, Any] = field(default_factory=dict)
    broken_guards: tuple[str, ...] = ()
    missing: int = 0
    missing_today: int = 0
    guards: dict[str, float] = field(default_factory=dict)
    outdated: bool = False


@dataclass(frozen=True, kw_only=True)
class GuardStatus(Guard):
    """A guard's mean over all that was played, and over today's settings alone."""

    mean: float | None
    today: float | None
    broken_today: bool


@dataclass(frozen=True, kw_only=True)
class Trend:
    """A study's first results against its latest. Drift passes for a change here.

    `stderr` is that of the means' difference.
    """

    verdict: Literal["unclear", "improved", "worsened"]
    early_count: int
    early_mean: float
    recent_count: int
    recent_mean: float
    stderr: float


@dataclass(frozen=True, eq=False, kw_only=True)
class BestSeen:
    """The best single result, which flatters under noise.

    A bare set in memory or on a server gives no action.
    """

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
    so_far
        For each ask, of everything played. None without controls.
    verdict
        Of the latest confirmation.
    tuned_share
        The chance that the next ask is not a control.
    matter, idle
        The parameters that are shown to matter, and those that show no sign of it and so are left
        at today's values. Of the others it is too early to say.
    widen
        Those at an edge or a bound, beyond which the evidence points.
    new_workers
        Those with one result, which has only set their level.
    paused
        Every ask is today's settings, until the study is resumed.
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
    so_far: Gain | None = None
    verdict: Verdict = field(default_factory=Verdict)
    tuned_share: float = 1.0
    guards: dict[str, GuardStatus] = field(default_factory=dict)
    matter: tuple[str, ...] = ()
    idle: tuple[str, ...] = ()
    widen: tuple[str, ...] = ()
    new_workers: int = 0
    paused: bool = False
    _verdicts: tuple[str, ...] = field(repr=False)

    def __setstate__(self, state: dict[str, Any]) -> None:
        """Release 0.1 pickled neither of these."""
        vars(self).update({"verdict": Verdict(), "guards": {}} | state)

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
