"""A model from the workbench, the command or a run."""

import json
import os
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from . import _core, _settings, _tables
from ._diagnosis import warn

if TYPE_CHECKING:
    from ._core import _File, _Rows, _Wanted


def load(path: str | os.PathLike[str]) -> "Model":
    """Opens a model that ``train --out``, ``:model`` or ``Model.save`` wrote."""
    return Model(_core.Model.load(path))


def _typed(names: list[str]) -> list[Any]:
    """Classes as pandas reads them from a file: numbers or truths, if they are all spelled as Python spells those."""
    readers: list[Callable[[str], Any]] = [int, float, {"False": False, "True": True}.__getitem__]
    for read in readers:
        try:
            values = [read(name) for name in names]
        except (KeyError, ValueError):
            continue
        if [str(value) for value in values] == [name.removeprefix("+") for name in names]:
            return values
    return names


class Model:
    """A fitted model with its preparation: it fills in, codes and scales new rows as it did the training rows.

    Its methods take a data frame, whose columns are matched by name; an array or sparse matrix, with the model's
    columns in order; a list of sequences; or a file's name.
    """

    classes_: NDArray[Any]
    """The negative class and then the positive one, or many in sorted order."""

    def __init__(self, core: _core.Model, labels: Mapping[str, Any] | None = None) -> None:
        self._core = core
        names = core.classes
        is_known = labels is not None and all(name in labels for name in names)
        self.classes_ = np.array([labels[name] for name in names] if labels and is_known else _typed(names))

    def __repr__(self) -> str:
        kind = f"{self.settings.get('model')}, {self.settings.get('kernel')} kernel"
        return f"<marginscope.Model: {kind}, classes {self.classes_.tolist()}>"

    @property
    def feature_names_in_(self) -> NDArray[Any]:
        """The columns that it reads."""
        return np.array(self._core.columns, dtype=object)

    @property
    def settings(self) -> dict[str, Any]:
        """The settings that it was fitted with, with the defaults filled in."""
        return dict(json.loads(self._core.settings))

    @property
    def threshold(self) -> float:
        """Of two classes, the score from which a row is called positive."""
        return self._core.threshold

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes it for ``load`` and for the commands."""
        self._core.save(path)

    def predict(self, X: Any) -> NDArray[Any]:
        """Each row's class, under the model's threshold."""
        classes: NDArray[Any] = self.classes_[self._apply("class", X).astype(np.intp)]
        return classes

    def decision_function(self, X: Any) -> NDArray[np.float64]:
        """Each row's f(x); of many classes, a score for each, of which the greatest wins."""
        scores = self._apply("scores", X)
        return scores if len(self.classes_) == 2 else scores.reshape(-1, len(self.classes_))

    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        """Each row's probability of each class. An SVM has them only if it was fitted with ``probability``."""
        return self._apply("probabilities", X).reshape(-1, len(self.classes_))

    def _apply(self, wanted: "_Wanted", X: Any) -> NDArray[np.float64]:
        settings: dict[str, object] = {"threads": _settings.threads()}
        rows: _File | _Rows
        names = None
        if isinstance(X, str | os.PathLike):
            rows = X
        elif self._core.takes in ("indices", "vectors", "gram"):
            rows, names = self._vectors(X)
        else:
            columns = self._columns(X)
            rows = _tables.npz(columns)
            if self._core.takes == "sequences" and len(columns) == 1:
                settings["sequence"] = 1
        numbers, notes = self._core.apply(wanted, rows, names, _settings.given(settings))
        for note in notes:
            warn(note)
        return numbers

    def _columns(self, X: Any) -> dict[str, _tables.Array]:
        needed = self._core.columns
        wanted = {name.lower() for name in needed}
        # A named index was a column in the frame's file.
        if any(str(name).lower() in wanted for name in getattr(getattr(X, "index", None), "names", [])):
            X = X.reset_index()
        if (names := _tables.column_names(X)) is not None:
            used = [name for name in names if str(name).strip().lower() in wanted]
            if used or names != list(range(len(names))):
                return _tables.columns_of_frame(X, used or names)
        array = X.toarray() if sparse.issparse(X) else _tables.as_array(X)
        if self._core.takes == "sequences":
            if not _tables.is_sequences(array):
                raise ValueError("this model takes sequences. Give a list of strings, or a frame with their column.")
            return {_tables.SEQUENCE: array.astype(str)}
        if array.ndim != 2 or array.shape[1] != len(needed):
            columns = f"{len(needed)} columns, from {needed[0]} to {needed[-1]}"
            raise ValueError(f"X has the shape {array.shape}, but the model takes {columns}. Give a frame, or those.")
        return _tables.columns_of_array(array, needed)

    def _vectors(self, X: Any) -> tuple["_Rows", list[str] | None]:
        known = self._core.columns
        names = _tables.column_names(X)
        if self._core.takes == "vectors" and names is not None:
            if lacking := sorted(set(known) - set(names)):
                raise ValueError(f"X has no column {lacking[0]!r}, which the model needs.")
            X = np.column_stack([X[name] for name in known])
        X = X if sparse.issparse(X) else np.asarray(X, dtype=np.float64)
        if X.ndim != 2 or not np.isfinite(X.tocsr().data if sparse.issparse(X) else X).all():
            raise ValueError("this model takes a matrix of finite numbers.")
        width = X.shape[1]
        if self._core.takes == "gram":
            if width != len(known) - 1:
                raise ValueError(f"X has {width} columns, but needs one for each of {len(known) - 1} training rows.")
        elif self._core.takes == "indices":
            first = self._core.first_index()
            return _tables.vectors(X), [str(first + place) for place in range(width)]
        elif width != len(known):
            raise ValueError(f"X needs the model's {len(known)} features, from {known[0]} to {known[-1]}.")
        return _tables.vectors(X), None
