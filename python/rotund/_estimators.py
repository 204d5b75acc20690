"""`fit` as scikit-learn estimators. Importing this module imports scikit-learn."""

import numbers
import warnings
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import expit
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import check_random_state
from sklearn.utils.metaestimators import available_if
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from rotund._checks import Array
from rotund._errors import Error
from rotund._fit import DEFAULT_AMBIGUITY, DEFAULT_L2, FitResult, fit_quietly


class _RobustModel(BaseEstimator):  # type: ignore[misc]
    # scikit-learn reads the parameters from each class's signature, so it must spell them out.
    def __init__(
        self,
        ambiguity: str = DEFAULT_AMBIGUITY,
        *,
        l2: float = DEFAULT_L2,
        intercept: str = "free",
        standardize: bool = False,
        solver: str = "auto",
        tolerance: float | None = None,
        random_state: int | np.random.RandomState | None = 0,
        threads: int | None = None,
    ) -> None:
        self.ambiguity = ambiguity
        self.l2 = l2
        self.intercept = intercept
        self.standardize = standardize
        self.solver = solver
        self.tolerance = tolerance
        self.random_state = random_state
        self.threads = threads

    def _fit(self, x: Any, y: ArrayLike, loss: str) -> FitResult:
        seed = self.random_state
        if not isinstance(seed, numbers.Real):
            seed = check_random_state(seed).randint(2**31)
        result = fit_quietly(x, y, False, vars(self) | {"loss": loss, "seed": seed})
        for message in result.warnings:
            category = UserWarning if result.converged else ConvergenceWarning
            warnings.warn(message, category, stacklevel=3)
        self.objective_, self.gap_ = result.objective, result.gap
        self.row_weights_ = result.row_weights
        return result

    def _scores(self, x: Any) -> Array:
        check_is_fitted(self, "coef_")
        x = validate_data(self, x, accept_sparse="csr", reset=False)
        return np.asarray(x @ self.coef_.ravel() + self.intercept_)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags


class RobustClassifier(ClassifierMixin, _RobustModel):  # type: ignore[misc]
    """A linear classifier of two classes that minimises the worst reweighted mean loss.

    The parameters are those of `rotund.fit`, with `random_state` for its seed. `loss` is "logistic"
    or "hinge". For more classes, wrap it in `sklearn.multiclass.OneVsRestClassifier`.

    Attributes
    ----------
    coef_, intercept_, classes_
        As for `LogisticRegression`.
    objective_, gap_, row_weights_, collapse_
        As for `rotund.FitResult`.
    """

    def __init__(
        self,
        ambiguity: str = DEFAULT_AMBIGUITY,
        *,
        loss: str = "logistic",
        l2: float = DEFAULT_L2,
        intercept: str = "free",
        standardize: bool = False,
        solver: str = "auto",
        tolerance: float | None = None,
        random_state: int | np.random.RandomState | None = 0,
        threads: int | None = None,
    ) -> None:
        super().__init__(
            ambiguity,
            l2=l2,
            intercept=intercept,
            standardize=standardize,
            solver=solver,
            tolerance=tolerance,
            random_state=random_state,
            threads=threads,
        )
        self.loss = loss

    def fit(self, X: Any, y: ArrayLike) -> Self:
        """Fit the model to dense or sparse rows."""
        if self.loss not in ("logistic", "hinge"):
            raise Error(f"loss={self.loss!r} must be 'logistic' or 'hinge'")
        X, y = validate_data(self, X, y, accept_sparse="csr", dtype=np.float64, order="C")
        check_classification_targets(y)
        if (count := len(np.unique(y))) > 2:
            raise Error(
                f"Only binary classification is supported. y has {count} classes; wrap this "
                "estimator in OneVsRestClassifier"
            )
        result = self._fit(X, y, self.loss)
        self.classes_, self.collapse_ = result.classes, result.collapse
        self.coef_, self.intercept_ = result.weights[np.newaxis], np.array([result.intercept])
        return self

    def decision_function(self, X: Any) -> Array:
        """Return each row's score. One above 0 predicts `classes_[1]`."""
        return self._scores(X)

    def predict(self, X: Any) -> NDArray[Any]:
        """Return each row's class."""
        second = self._scores(X) > 0
        return np.asarray(np.asarray(self.classes_)[second.astype(int)])

    @available_if(lambda self: self.loss == "logistic")  # type: ignore[untyped-decorator]
    def predict_proba(self, X: Any) -> Array:
        """Return each class's probability. Robustness draws these towards one half."""
        scores = self._scores(X)
        return np.column_stack([expit(-scores), expit(scores)])

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags


class RobustRegressor(RegressorMixin, _RobustModel):  # type: ignore[misc]
    """A linear regression that minimises the worst reweighted mean squared loss.

    It attends more to large residuals than least squares does, so it is no defence against
    outliers. The parameters are those of `rotund.fit`, with `random_state` for its seed.

    Attributes
    ----------
    coef_, intercept_
        As for `Ridge`.
    objective_, gap_, row_weights_
        As for `rotund.FitResult`.
    """

    def fit(self, X: Any, y: ArrayLike) -> Self:
        """Fit the model to dense or sparse rows."""
        X, y = validate_data(
            self, X, y, accept_sparse="csr", dtype=np.float64, order="C", y_numeric=True
        )
        result = self._fit(X, y, "squared")
        self.coef_, self.intercept_ = result.weights, result.intercept
        return self

    def predict(self, X: Any) -> Array:
        """Return each row's prediction."""
        return self._scores(X)


RobustClassifier.__module__ = RobustRegressor.__module__ = "rotund"
