"""scikit-learn's ``SVC``, on marginscope's solver."""

from collections.abc import Callable, Mapping
from itertools import combinations
from typing import Any, Literal

import numpy as np
import sklearn.svm
from scipy import sparse
from sklearn.utils import check_array, check_random_state
from sklearn.utils.class_weight import compute_class_weight
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted

from . import _core
from ._estimator import SEQUENCE_KERNELS, Array, Estimator, Floats, default_of

_NO_PROBABILITY = default_of(sklearn.svm.SVC, "probability", False)


class SVC(Estimator):
    """A support vector classifier, with the parameters and fitted attributes of ``sklearn.svm.SVC``.

    ``kernel`` may also be ``spectrum``, ``mixed-spectrum``, ``weighted-degree``, ``gkm``, ``gapped`` or ``mismatch``.
    X is then a list of strings, and ``length``, ``informative``, ``mismatches``, ``revcomp``, ``alphabet`` and
    ``normalize`` are as on the command line.
    """

    def __init__(
        self,
        *,
        C: float = 1.0,
        kernel: str | Callable[[Any, Any], Any] = "rbf",
        degree: int = 3,
        gamma: float | Literal["scale", "auto"] = "scale",
        coef0: float = 0.0,
        shrinking: bool = True,
        probability: bool | str = _NO_PROBABILITY,
        tol: float = 1e-3,
        cache_size: float = 200,
        class_weight: Mapping[Any, float] | Literal["balanced"] | None = None,
        verbose: bool | int = False,
        max_iter: int = -1,
        decision_function_shape: Literal["ovr", "ovo"] = "ovr",
        break_ties: bool = False,
        random_state: int | np.random.RandomState | None = None,
        length: int | None = None,
        informative: int | None = None,
        mismatches: int | None = None,
        revcomp: bool | None = None,
        alphabet: Literal["dna", "protein"] | None = None,
        normalize: bool | None = None,
    ) -> None:
        self.C = C
        self.kernel = kernel
        self.degree = degree
        self.gamma = gamma
        self.coef0 = coef0
        self.shrinking = shrinking
        self.probability = probability
        self.tol = tol
        self.cache_size = cache_size
        self.class_weight = class_weight
        self.verbose = verbose
        self.max_iter = max_iter
        self.decision_function_shape = decision_function_shape
        self.break_ties = break_ties
        self.random_state = random_state
        self.length = length
        self.informative = informative
        self.mismatches = mismatches
        self.revcomp = revcomp
        self.alphabet = alphabet
        self.normalize = normalize

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = self.kernel == "precomputed"
        tags.input_tags.sparse &= self.kernel != "precomputed"
        return tags

    def _has_probabilities(self) -> bool:
        return self.probability != "deprecated" and bool(self.probability)

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> "SVC":
        """Fits an SVM for each pair of classes. A row's weight multiplies its C."""
        settings = self._settings()
        X = X if callable(self.kernel) else self._checked(X, reset=True)
        codes = self._codes(X, y)
        self.class_weight_ = compute_class_weight(self.class_weight, classes=self.classes_, y=self.classes_[codes])
        weights = self._sample_weights(sample_weight, len(codes)) * self.class_weight_[codes]
        self._training_rows = X if callable(self.kernel) else None
        fit = self._fit(self._against_training(X), self.classes_, codes, weights, settings | self._kernel_settings(X))
        self._model = fit.model
        self._describe(fit, X, codes)
        return self

    def _settings(self) -> dict[str, object]:
        if not callable(self.kernel):
            self._choice("kernel", "rbf", "linear", "poly", "sigmoid", "precomputed", *SEQUENCE_KERNELS)
        self._choice("shrinking", True)
        self._choice("probability", True, False, "deprecated")
        self._choice("decision_function_shape", "ovr", "ovo")
        self._choice("break_ties", True, False)
        max_iter = self._whole("max_iter", -1)
        self._whole("degree", 0)
        self._number("coef0", -np.inf)
        if self.gamma not in ("scale", "auto"):
            self._number("gamma", 0)
        random = check_random_state(self.random_state)
        settings: dict[str, object] = {
            "model": "svm",
            "C": self._number("C", 0, above=True),
            "tol": self._number("tol", 0, above=True),
            "cache_mb": int(self._number("cache_size", 0, 2**24, above=True)),
            "max_steps": None if max_iter == -1 else max_iter,
            **self._sequence_settings(),
        }
        if self._has_probabilities():
            settings |= {"probability": True, "seed": random.randint(2**31 - 1)}
        return settings

    def _kernel_settings(self, X: Any) -> dict[str, object]:
        if callable(self.kernel) or self.kernel not in ("rbf", "poly", "sigmoid"):
            return {"kernel": "precomputed" if callable(self.kernel) else self.kernel}
        if self.gamma == "scale":
            variance = X.multiply(X).mean() - X.mean() ** 2 if sparse.issparse(X) else X.var()
            gamma = 1 / (X.shape[1] * variance) if variance > 0 else 1.0
        elif self.gamma == "auto":
            gamma = 1 / X.shape[1]
        else:
            gamma = self._number("gamma", 0, above=True)
        coef0 = self.coef0
        if self.kernel == "sigmoid":
            return {"kernel": "tanh", "k1": gamma, "k2": coef0}
        if self.kernel == "poly":
            return {"kernel": "poly", "gamma": gamma, "coef0": coef0, "degree": self._whole("degree", 1)}
        return {"kernel": "rbf", "gamma": gamma}

    def _against_training(self, X: Any) -> Any:
        """X itself, or under a kernel that is a function, its values with the training rows."""
        if not callable(self.kernel):
            return X
        values = self.kernel(X, self._training_rows)
        values = check_array(values.toarray() if sparse.issparse(values) else values, dtype=np.float64)
        if X is not self._training_rows and values.shape[1] != self.shape_fit_[0]:
            raise ValueError(f"the kernel must give a value for each of the {self.shape_fit_[0]} training rows.")
        return values

    def _describe(self, fit: _core.Fit, X: Any, codes: Array) -> None:
        """Sets the fitted attributes. Among many classes they follow LIBSVM, whose pairs are positive for the first."""
        count = len(self.classes_)
        sign = 1.0 if count == 2 else -1.0
        of_pairs = fit.support()
        support = np.unique(np.concatenate([rows for rows, _ in of_pairs]))
        support = support[np.argsort(codes[support], kind="stable")]
        place = np.zeros(len(codes), dtype=np.intp)
        place[support] = np.arange(len(support))
        dual_coef = np.zeros((count - 1, len(support)))
        for (first, second), (rows, alpha) in zip(combinations(range(count), 2), of_pairs):
            is_second = codes[rows] == second
            dual_coef[np.where(is_second, first, second - 1), place[rows]] = sign * np.where(is_second, alpha, -alpha)

        has_vectors = not callable(self.kernel) and self.kernel != "precomputed"
        self.support_ = support.astype(np.int32)
        self.support_vectors_ = (
            (np.array(X) if isinstance(X, list) else X)[support] if has_vectors else np.empty((0, 0))
        )
        self.n_support_ = np.bincount(codes[support], minlength=count).astype(np.int32)
        self.dual_coef_ = sparse.csr_matrix(dual_coef) if sparse.issparse(self.support_vectors_) else dual_coef
        self.intercept_ = sign * np.array(fit.model.biases)
        self.probA_ = np.array([-slope for slope, _ in fit.model.platts])
        self.probB_ = np.array([offset for _, offset in fit.model.platts])
        self.n_iter_ = np.array(fit.steps, dtype=np.int32)
        self.fit_status_ = int(fit.status != "converged")
        self.shape_fit_: tuple[int, ...] = getattr(X, "shape", (len(codes),))

    @property
    def coef_(self) -> Any:
        """Under the linear kernel, w for each pair of classes."""
        if self.kernel != "linear":
            raise AttributeError("coef_ is only available when using a linear kernel")
        check_is_fitted(self)
        vectors = self.support_vectors_
        is_sparse = sparse.issparse(vectors)
        dual_coef = sparse.csr_matrix(self.dual_coef_).toarray()
        class_of = np.repeat(np.arange(len(self.classes_)), self.n_support_)
        by_pair = [
            np.where(class_of == first, dual_coef[second - 1], 0) + np.where(class_of == second, dual_coef[first], 0)
            for first, second in combinations(range(len(self.classes_)), 2)
        ]
        return (sparse.csr_matrix(by_pair) if is_sparse else np.array(by_pair)) @ vectors

    def _rows(self, X: Any) -> Any:
        check_is_fitted(self)
        return self._against_training(X if callable(self.kernel) else self._checked(X, reset=False))

    def decision_function(self, X: Any) -> Floats:
        """Each row's f(x). Of many classes: each one's votes and under a third for its scores, or each pair's f(x)."""
        rows = self._rows(X)
        if len(self.classes_) == 2:
            return self._apply("functions", rows).reshape(-1)
        return -self._apply("functions", rows) if self.decision_function_shape == "ovo" else self._apply("scores", rows)

    def predict(self, X: Any) -> Array:
        """The class with the most votes. A tie goes to the first, or under ``break_ties`` to the higher scores."""
        if self.break_ties and self.decision_function_shape == "ovo":
            raise ValueError("break_ties must be False when decision_function_shape is 'ovo'")
        scores = self._apply("scores", self._rows(X))
        if len(self.classes_) == 2:
            return self.classes_[(scores[:, 0] >= 0).astype(np.intp)]
        classes: Array = self.classes_[np.argmax(scores if self.break_ties else np.round(scores), axis=1)]
        return classes

    @available_if(_has_probabilities)  # type: ignore[untyped-decorator]
    def predict_proba(self, X: Any) -> Floats:
        """Each row's probability of each class, by Platt scaling on out-of-fold scores."""
        return self._apply("probabilities", self._rows(X))

    @available_if(_has_probabilities)  # type: ignore[untyped-decorator]
    def predict_log_proba(self, X: Any) -> Floats:
        """The logarithms of ``predict_proba``."""
        return np.log(self._apply("probabilities", self._rows(X)))
