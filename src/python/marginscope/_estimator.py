"""What the two scikit-learn estimators share: checking their input, fitting, and warning."""

import inspect
from collections.abc import Mapping
from numbers import Integral, Real
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import check_array, check_consistent_length, column_or_1d
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from . import _core, _settings, _tables
from ._diagnosis import DiagnosisWarning, Finding, warn

if TYPE_CHECKING:
    from ._core import _Wanted

Array = NDArray[Any]
Floats = NDArray[np.float64]

# The parameters that each sequence kernel takes, beside `alphabet` and `normalize`.
SEQUENCE_KERNELS = {
    "spectrum": {"length", "revcomp"},
    "mixed-spectrum": {"length", "revcomp"},
    "weighted-degree": {"length"},
    "gkm": {"length", "revcomp", "informative", "mismatches"},
    "gapped": {"length", "revcomp", "informative", "mismatches"},
    "mismatch": {"length", "revcomp", "mismatches"},
}
_FOR_SEQUENCES = ["length", "revcomp", "informative", "mismatches", "alphabet", "normalize"]

_MOST_CLASSES = 200

# The findings that scikit-learn's users expect as its own warning.
_UNCONVERGED = {"out-of-budget", "stalled", "diverged"}


def default_of(estimator: type, parameter: str, otherwise: Any) -> Any:
    """The default in the installed scikit-learn, for one that its versions differ on."""
    known = inspect.signature(estimator).parameters.get(parameter)
    return otherwise if known is None else known.default


class Estimator(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    kernel: Any
    classes_: Array
    _model: _core.Model

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = not self._takes_sequences()
        tags.input_tags.string = self._takes_sequences()
        return tags

    def _takes_sequences(self) -> bool:
        return isinstance(self.kernel, str) and self.kernel in SEQUENCE_KERNELS

    def _refuse(self, name: str, wanted: str) -> ValueError:
        return ValueError(f"{name} of marginscope.{type(self).__name__} must be {wanted}, not {getattr(self, name)!r}.")

    def _choice(self, name: str, *allowed: object) -> Any:
        value = getattr(self, name)
        if not (isinstance(value, str | int | np.generic | None) and value in allowed):
            raise self._refuse(name, " or ".join(map(repr, allowed)))
        return value

    def _number(self, name: str, least: float, most: float = np.inf, *, above: bool = False) -> float:
        value = getattr(self, name)
        if not isinstance(value, Real) or not least <= float(value) <= most or above and value == least:
            start = f"above {least}" if above else f"from {least}"
            raise self._refuse(name, f"a number {start}" + (f" to {most}" if most < np.inf else ""))
        return float(value)

    def _whole(self, name: str, least: int) -> int:
        value = getattr(self, name)
        if not isinstance(value, Integral) or int(value) < least:
            raise self._refuse(name, f"a whole number from {least}")
        return int(value)

    def _sequence_settings(self) -> dict[str, object]:
        allowed = SEQUENCE_KERNELS[self.kernel] | {"alphabet", "normalize"} if self._takes_sequences() else set()
        settings = {name: value for name in _FOR_SEQUENCES if (value := getattr(self, name, None)) is not None}
        if unused := sorted(settings.keys() - allowed):
            raise self._refuse(unused[0], f"None under the kernel {self.kernel!r}")
        return settings

    def _checked(self, X: Any, *, reset: bool) -> Any:
        """Finite numbers in as many columns as the fit had, or a list of sequences."""
        if not self._takes_sequences():
            sparse_form = False if self.kernel == "precomputed" else "csr"
            return validate_data(self, X, accept_sparse=sparse_form, dtype=np.float64, reset=reset)
        sequences = np.asarray(X, dtype=object)
        if sequences.ndim == 2 and sequences.shape[1] == 1:
            sequences = sequences[:, 0]
        if not (_tables.is_sequences(sequences) and len(sequences)):
            raise ValueError(f"under the kernel {self.kernel!r}, X must be a list or a column of strings.")
        return sequences.tolist()

    def _codes(self, X: Any, y: Any) -> NDArray[np.uint32]:
        """Sets `classes_`, and returns each row's place among them."""
        if y is None:
            raise ValueError(f"{type(self).__name__} requires y to be passed, but the target y is None.")
        y = check_array(column_or_1d(y, warn=True), ensure_2d=False, dtype=None, input_name="y")
        check_consistent_length(X, y)
        check_classification_targets(y)
        classes, codes = np.unique(y, return_inverse=True)
        if len(classes) < 2:
            raise ValueError(f"y has only one class, {classes[0]}; a classifier needs two classes.")
        if len(classes) > _MOST_CLASSES:
            raise ValueError(f"y has {len(classes)} classes, and the limit is {_MOST_CLASSES}.")
        self.classes_ = classes
        return codes.astype(np.uint32)

    def _sample_weights(self, sample_weight: Any, rows: int) -> Floats:
        if sample_weight is None or isinstance(sample_weight, Real):
            sample_weight = np.full(rows, 1.0 if sample_weight is None else sample_weight)
        weights: Floats = check_array(sample_weight, ensure_2d=False, dtype=np.float64, input_name="sample_weight")
        if weights.shape != (rows,) or (weights < 0).any():
            raise ValueError(f"sample_weight needs a number from 0 up for each of the {rows} rows.")
        if not weights.any():
            raise ValueError("sample_weight is all zero. Give some rows a weight above zero.")
        return weights

    def _fit(
        self, X: Any, classes: Array, codes: NDArray[np.uint32], weights: Floats, settings: Mapping[str, object]
    ) -> _core.Fit:

        if len(weightless := classes[np.bincount(codes, weights) == 0]):
            raise ValueError(f"every row of class {weightless[0]} weighs 0. Give it weight, or leave its rows out.")
        columns = getattr(self, "feature_names_in_", None)
        names = [str(name) for name in classes]
        fit = _core.fit(
            X if isinstance(X, list) else _tables.vectors(X),
            list(columns) if columns is not None and len(columns) == X.shape[1] else None,
            # The core would take names that differ only in their padding for one.
            names if all(name and name == name.strip() for name in names) else list(map(repr, names)),
            codes,
            None if (weights == 1).all() else weights,
            _settings.given({"threads": _settings.threads(), **settings}),
        )
        for code, is_warning, text, remedy in fit.findings:
            if is_warning:
                warn(
                    self._advised(text, dict(remedy)), ConvergenceWarning if code in _UNCONVERGED else DiagnosisWarning
                )
        if self.verbose:
            print(f"{type(self).__name__}: {fit.status} after {sum(fit.steps):,} steps")
        return fit

    def _advised(self, text: str, remedy: Mapping[str, str | None]) -> str:
        """A finding, with as much of its remedy as an estimator has."""
        named = dict(remedy)
        if penalty := remedy.get("1/C"):
            named["C"] = f"{1 / float(penalty):g}"
        own = {name: value for name, value in named.items() if name in self.get_params() and value is not None}
        scaling = " Put a StandardScaler before it in a Pipeline." if "scale" in remedy else ""
        return f"{Finding('', True, text, own)}{scaling}"

    def _apply(self, wanted: "_Wanted", X: Any) -> Floats:
        """A row of numbers for each of the checked rows."""
        check_is_fitted(self)
        rows = X if isinstance(X, list) else _tables.vectors(X)
        numbers, notes = self._model.apply(wanted, rows, None, _settings.given({"threads": _settings.threads()}))
        for note in notes:
            warn(note)
        if not np.isfinite(numbers).all():
            raise ValueError("a score is not finite. Check X for huge values.")
        return numbers.reshape(len(X) if isinstance(X, list) else X.shape[0], -1)
