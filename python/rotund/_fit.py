"""Robust training of linear models."""

import sys
import warnings
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from rotund import _core
from rotund._catalogue import listing
from rotund._checks import Array, flag, optional, real, real_array, seed_text, text, thread_count
from rotund._errors import Error
from rotund._progress import Report, reporting
from rotund._tables import Table, is_frame, table_of

DEFAULT_AMBIGUITY = "chi2:rho=0.1"
DEFAULT_L2 = 0.01


class SparseRows(NamedTuple):
    rows: int
    columns: int
    row_starts: NDArray[np.int64]
    indices: NDArray[np.int32]
    values: Array


@dataclass(frozen=True, eq=False)
class FitResult:
    """A linear model, and the proof of how good it is.

    Attributes
    ----------
    weights, intercept
        Rows `x` have the scores `x @ weights + intercept`, with or without standardising.
    classes
        A classifier's two labels, of which a score above 0 predicts the second; or None.
    objective, gap
        The optimum is at least `objective - gap`, whichever solver ran and however it ended.
    converged
        Whether the gap is within the tolerance.
    row_weights
        The worst case for the model, to within the gap. They add up to 1.
    collapse
        If the exact optimum is 0: where that begins, as ("alpha", at or below) or ("rho", at or
        above).
    solver, passes
        The method that ran, and how many times it read the rows.
    warnings
        What `fit` warned of.
    """

    weights: Array
    intercept: float
    classes: NDArray[Any] | None
    objective: float
    gap: float
    converged: bool
    row_weights: Array = field(repr=False)
    collapse: tuple[str, float] | None
    solver: str
    passes: float
    warnings: tuple[str, ...]


@listing("ambiguity", "solvers")
def fit(
    x: Any,
    y: ArrayLike,
    *,
    loss: str = "logistic",
    ambiguity: str = DEFAULT_AMBIGUITY,
    l2: float = DEFAULT_L2,
    intercept: str = "free",
    standardize: bool = False,
    solver: str = "auto",
    tolerance: float | None = None,
    seed: int = 0,
    threads: int | None = None,
    progress: bool | Report = True,
) -> FitResult:
    """Minimise the worst reweighted mean loss, plus `l2 * weights @ weights / 2`.

    It warns if the solver stops short, or if the model is a constant.

    Parameters
    ----------
    x, y
        An array, frame or SciPy sparse matrix with one example a row, and the targets. A frame's
        column that looks like an index or a date is refused.
    loss
        "logistic" or "hinge" for any two labels, or "squared".
    ambiguity, solver
        Specs, such as "cvar:alpha=0.1" and "bmd:passes=50".
    intercept
        "free", "penalized" like a weight, or "none".
    standardize
        Penalise as if each feature had variance 1 and, with an intercept, mean 0.
    tolerance
        The gap to reach. By default, a millionth of the objective.
    threads
        By default, all cores. It never changes a result.
    progress
        Whether to show the progress of a long fit, or a function to call with the share done.
    """
    result = fit_quietly(x, y, progress, locals())
    for message in result.warnings:
        warnings.warn(message, stacklevel=2)
    return result


def fit_quietly(
    x: Any, y: ArrayLike, progress: bool | Report, settings: Mapping[str, object]
) -> FitResult:
    """`fit` with its keywords in `settings`, for callers that have warnings of their own kind."""
    options: dict[str, object] = {
        name: text(name, settings[name]) for name in ("loss", "ambiguity", "intercept", "solver")
    }
    features = _features(x)
    targets, classes = _targets(y, regression=str(options["loss"]).strip().lower() == "squared")
    options |= {
        "features": features,
        "targets": targets,
        "l2": real("l2", settings["l2"]),
        "standardize": flag("standardize", settings["standardize"]),
        "tolerance": optional(real, "tolerance", settings["tolerance"]),
        "seed": seed_text("seed", settings["seed"]),
        "threads": thread_count(settings["threads"]),
    }
    with reporting(progress) as report:
        return FitResult(classes=classes, **_core.fit(options, report))


def _features(x: Any) -> Table | SparseRows:
    if is_frame(x):
        return table_of("x", x)
    sparse = sys.modules.get("scipy.sparse")
    is_sparse = sparse is not None and sparse.issparse(x)
    if not is_sparse:
        x = real_array("x", x)
    if x.ndim != 2:
        raise Error(f"x has the shape {x.shape}; reshape it to one row for each example")
    if not is_sparse:
        return Table(x)
    x = x.tocsr()
    if not x.has_canonical_format:
        x = x.copy()
        x.sum_duplicates()
    rows, columns = x.shape
    starts = np.ascontiguousarray(x.indptr, np.int64)
    indices = np.ascontiguousarray(x.indices, np.int32)
    return SparseRows(rows, columns, starts, indices[: x.nnz], real_array("x", x.data[: x.nnz]))


def _targets(y: ArrayLike, regression: bool) -> tuple[Array, NDArray[Any] | None]:
    """The targets as numbers, and a classifier's labels."""
    labels = np.asanyarray(y)
    if labels.ndim != 1:
        raise Error(f"y has the shape {labels.shape}; give one target for each row")
    if regression:
        return real_array("y", labels), None
    try:
        if labels.dtype.kind == "U" and not isinstance(y, np.ndarray):
            # NumPy has turned any NaN among the names into the name "nan".
            np.unique(np.array(y, dtype=object))
        classes, codes = np.unique(labels, return_inverse=True)
    except TypeError as error:
        raise Error("y has missing labels, or labels of several types; drop those rows") from error
    if np.ma.is_masked(labels) or any(label != label for label in classes):
        raise Error("y has missing labels; drop those rows")
    if classes.dtype.kind == "f" and np.isinf(classes).any():
        raise Error("y has labels that are not finite; drop those rows")
    if len(classes) != 2:
        count = "one class only" if len(classes) == 1 else f"{len(classes)} classes"
        hint = ", and loss='squared' fits a quantity" if len(classes) > 2 else ""
        raise Error(f"y has {count}, {classes[:6].tolist()}; a classifier needs rows of two{hint}")
    return np.asarray(codes, np.float64), np.asarray(classes)
