"""scikit-learn's ``LogisticRegression``, on marginscope's solver."""

import os
from collections.abc import Mapping
from typing import Any, Literal

import numpy as np
import sklearn.linear_model
from scipy import sparse
from scipy.special import log_softmax, softmax
from sklearn.utils import check_random_state
from sklearn.utils.class_weight import compute_class_weight
from sklearn.utils.validation import check_is_fitted

from ._estimator import Array, Estimator, Floats, default_of

_USUAL_PENALTY = default_of(sklearn.linear_model.LogisticRegression, "penalty", "deprecated")
_USUAL_L1_RATIO = default_of(sklearn.linear_model.LogisticRegression, "l1_ratio", 0.0)


# A bias at which a class has no probability to speak of.
_NEVER = -100.0


class LogisticRegression(Estimator):
    """Logistic regression, with the parameters and fitted attributes of ``sklearn.linear_model.LogisticRegression``.

    ``solver`` says which optimum is wanted: ``liblinear`` penalises the intercept, and the others do not. The method is
    Newton's where the weights are few, and else L-BFGS; ``newton-cholesky`` asks for Newton's.

    ``kernel`` may be ``spectrum``, ``mixed-spectrum`` or ``weighted-degree``. X is then a list of strings, and
    ``coef_`` has a weight for each of ``motifs_``.
    """

    coef_: Any
    intercept_: Floats

    def __init__(
        self,
        penalty: str | None = _USUAL_PENALTY,
        *,
        C: float = 1.0,
        l1_ratio: float | None = _USUAL_L1_RATIO,
        dual: bool = False,
        tol: float = 1e-4,
        fit_intercept: bool = True,
        intercept_scaling: float = 1,
        class_weight: Mapping[Any, float] | Literal["balanced"] | None = None,
        random_state: int | np.random.RandomState | None = None,
        solver: str = "lbfgs",
        max_iter: int = 100,
        verbose: int = 0,
        warm_start: bool = False,
        n_jobs: int | None = None,
        kernel: str = "linear",
        length: int | None = None,
        revcomp: bool | None = None,
        alphabet: Literal["dna", "protein"] | None = None,
        normalize: bool | None = None,
    ) -> None:
        self.penalty = penalty
        self.C = C
        self.l1_ratio = l1_ratio
        self.dual = dual
        self.tol = tol
        self.fit_intercept = fit_intercept
        self.intercept_scaling = intercept_scaling
        self.class_weight = class_weight
        self.random_state = random_state
        self.solver = solver
        self.max_iter = max_iter
        self.verbose = verbose
        self.warm_start = warm_start
        self.n_jobs = n_jobs
        self.kernel = kernel
        self.length = length
        self.revcomp = revcomp
        self.alphabet = alphabet
        self.normalize = normalize

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = self.solver != "liblinear"
        return tags

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> "LogisticRegression":
        """Minimises C times the weighted negative log-likelihood, plus the penalty. Many classes are softmax."""
        settings = self._settings()
        X = self._checked(X, reset=True)
        codes = self._codes(X, y)
        weights = self._sample_weights(sample_weight, len(codes))
        labels = self.classes_[codes]
        of_classes = compute_class_weight(self.class_weight, classes=self.classes_, y=labels, sample_weight=weights)
        if self.solver == "liblinear" and len(self.classes_) > 2:
            raise ValueError("Only binary classification is supported by solver='liblinear'. Leave solver out.")

        # LIBLINEAR's intercept is the weight of a constant column.
        has_constant = self.solver == "liblinear" and self.fit_intercept
        if has_constant:
            constant = np.full((len(codes), 1), float(self.intercept_scaling))
            X = sparse.hstack([X, constant]) if sparse.issparse(X) else np.hstack([X, constant])
        settings["no_intercept"] = has_constant or not self.fit_intercept
        self._fit_classes_that_weigh(X, codes, weights * of_classes[codes], settings)
        if has_constant:
            self.intercept_ = self.coef_[:, -1] * self.intercept_scaling
            self.coef_ = self.coef_[:, :-1]
        return self

    def _fit_classes_that_weigh(self, X: Any, codes: Array, weights: Floats, settings: dict[str, Any]) -> None:
        """Bagging can leave a class with no weight. Its optimum has w = 0 and a bias of minus infinity."""
        weighs = np.bincount(codes, weights) > 0
        if weighs.all() or self._takes_sequences() or settings["no_intercept"] or not weighs.any():
            self.coef_, self.intercept_ = self._solve(X, self.classes_, codes, weights, settings)
            return
        coef = np.zeros((len(weighs), X.shape[1]))
        intercept = np.where(weighs, 0.0, _NEVER)
        self.n_iter_ = np.zeros(1, dtype=np.int32)
        if weighs.sum() > 1:
            # Two columns of softmax are ±w/2, which halves their penalty.
            halves = np.array([[-0.5], [0.5]]) if weighs.sum() == 2 else np.ones((1, 1))
            settings = settings | {"l2": settings["l2"] / len(halves)}
            places = (np.cumsum(weighs) - 1).clip(0).astype(np.uint32)
            w, b = self._solve(X, self.classes_[weighs], places[codes], weights, settings)
            coef[weighs], intercept[weighs] = halves * w, halves[:, 0] * b
        is_two = len(weighs) == 2
        self.coef_ = np.diff(coef, axis=0) if is_two else coef
        self.intercept_ = np.diff(intercept) if is_two else intercept

    def _solve(
        self, X: Any, classes: Array, codes: Array, weights: Floats, settings: Mapping[str, object]
    ) -> tuple[Floats, Floats]:
        fit = self._fit(X, classes, codes, weights, settings)
        functions = fit.model.weights()
        self.n_iter_ = np.array(fit.steps, dtype=np.int32)
        if self._takes_sequences():
            self._model = fit.model
            self.motifs_ = np.array([name for name, _ in functions[0]], dtype=object)
        return np.array([[weight for _, weight in own] for own in functions]), np.array(fit.model.biases)

    def _settings(self) -> dict[str, object]:
        self._choice("kernel", "linear", "spectrum", "mixed-spectrum", "weighted-degree")
        self._choice("solver", "lbfgs", "newton-cholesky", "newton-cg", "sag", "saga", "liblinear")
        self._choice("fit_intercept", True, False)
        self._choice("dual", False)
        check_random_state(self.random_state)
        self._choice("warm_start", False)
        if self.solver != "liblinear":
            self._choice("intercept_scaling", 1)
        else:
            self._choice("kernel", "linear")
            self._number("intercept_scaling", 0, 1e100, above=True)
        share = self._l1_share()
        strength = 0.0 if self.penalty is None else 1 / self._number("C", 0, above=True)
        settings: dict[str, object] = {
            "model": "logistic",
            "kernel": self.kernel,
            "l1": strength * share,
            "l2": strength * (1 - share),
            "tol": max(self._number("tol", 0), np.finfo(float).tiny),
            "max_steps": self._whole("max_iter", 0),
            "optimizer": "newton" if self.solver == "newton-cholesky" else None,
            **self._sequence_settings(),
        }
        if self.n_jobs is not None:
            jobs = self._whole("n_jobs", -1024)
            settings["threads"] = jobs if jobs >= 0 else max((os.cpu_count() or 1) + 1 + jobs, 1)
        return settings

    def _l1_share(self) -> float:
        penalty = self._choice("penalty", "l2", "l1", "elasticnet", None, "deprecated")
        if penalty == "elasticnet" or penalty == "deprecated" and self.l1_ratio is not None:
            return self._number("l1_ratio", 0, 1)
        share = float(penalty == "l1")
        if self.l1_ratio not in (None, 0, share):
            raise self._refuse("l1_ratio", f"left out under penalty={penalty!r}")
        if penalty is None and self.C not in (1, np.inf):
            raise self._refuse("C", "left out under penalty=None")
        return share

    def decision_function(self, X: Any) -> Floats:
        """Each row's z = Xw + b; of many classes, one for each."""
        check_is_fitted(self)
        X = self._checked(X, reset=False)
        if self._takes_sequences():
            scores = self._apply("functions", X)
        else:
            coef = self.coef_.toarray() if sparse.issparse(self.coef_) else self.coef_
            scores = X @ coef.T + self.intercept_
        return scores.reshape(-1) if scores.shape[1] == 1 else scores

    def _by_class(self, X: Any) -> Floats:
        z = self.decision_function(X)
        return z if z.ndim == 2 else np.column_stack([np.zeros_like(z), z])

    def predict(self, X: Any) -> Array:
        """Each row's likeliest class."""
        likeliest = self._by_class(X).argmax(axis=1)
        classes: Array = self.classes_[likeliest]
        return classes

    def predict_proba(self, X: Any) -> Floats:
        """Each row's probability of each class."""
        return np.asarray(softmax(self._by_class(X), axis=1))

    def predict_log_proba(self, X: Any) -> Floats:
        """The logarithms of ``predict_proba``, which stay finite where it rounds to 0."""
        return np.asarray(log_softmax(self._by_class(X), axis=1))

    def sparsify(self) -> "LogisticRegression":
        """Stores ``coef_`` as a sparse matrix."""
        check_is_fitted(self)
        self.coef_ = sparse.csr_matrix(self.coef_)
        return self

    def densify(self) -> "LogisticRegression":
        """Stores ``coef_`` as an array."""
        check_is_fitted(self)
        self.coef_ = sparse.csr_matrix(self.coef_).toarray()
        return self
