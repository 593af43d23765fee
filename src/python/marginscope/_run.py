"""A fit that can be stepped and taken back."""

import json
import operator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _core, _settings, _tables
from ._diagnosis import Finding, warn
from ._model import Model

# The notes that say what of the caller's rows, columns or settings was not used as given.
_LEFT_OUT = {"reading", "rows", "ignored-setting"}


def _count(steps: int) -> int:
    if not 0 <= operator.index(steps) < 2**64:
        raise ValueError(f"steps are counted from 0, and {steps} is out of range.")
    return steps


class Run:
    """A fit at one of its steps, starting from w = 0 or α = 0. However it is driven, it gives the same numbers.

    ``X`` is a data frame, an array, a sparse matrix or a list of sequences, with its labels in ``y``; or it is the
    name of a file or a bundled dataset. Settings have the names and defaults of the command's flags, so columns are
    standardised unless ``scale="none"``.

    >>> run = Run("sonar", kernel="rbf", C=10)
    >>> run.step()
    True
    >>> int((run.alpha > 0).sum())
    2
    """

    def __init__(self, X: Any, y: Any = None, *, sample_weight: Any = None, **settings: Any) -> None:
        training = _tables.training(X, y, sample_weight)
        self._core = _core.Run(training.file, _settings.given(training.settings | settings))
        self._labels = training.labels
        for code, _, text, _ in self._core.first_findings():
            if code in _LEFT_OUT:
                warn(text)

    def __repr__(self) -> str:
        return f"<marginscope.Run: {self.status or 'paused'} at step {self.steps}, objective {self.objective:.6g}>"

    def step(self, count: int = 1) -> bool:
        """Takes up to so many steps, and says whether it took any."""
        return self._core.step(_count(count)) > 0

    def back(self, count: int = 1) -> bool:
        """Goes back up to so many steps, and says whether it moved."""
        start = self.steps
        self.go_to(max(start - _count(count), 0))
        return self.steps < start

    def go_to(self, step: int) -> None:
        """Goes to a step, back or on. Past the run's end it stops there."""
        if _count(step) > self.steps:
            self.step(step - self.steps)
        else:
            self._core.go_to(step)

    def finish(self) -> str | None:
        """Steps until the run ends, warns of what may mislead, and returns the status. After Ctrl-C it can go on."""
        self.step(2**64 - 1)
        for finding in self.diagnose():
            if finding.is_warning:
                warn(str(finding))
        return self.status

    def change(self, **settings: Any) -> None:
        """Goes on from the current solution with these settings changed, or for None at their defaults. Later steps
        are forgotten.
        """
        to_default = [name.replace("_", "-") for name, value in settings.items() if value is None]
        self._core.change(_settings.given(settings), to_default)

    def pair(self, one: object, other: object) -> "Run":
        """A run of two of many classes, at step 0."""
        run = object.__new__(Run)
        run._core = self._core.pair(str(one), str(other))
        run._labels = self._labels
        return run

    @property
    def steps(self) -> int:
        """The number of the current step."""
        return self._core.steps

    @property
    def status(self) -> str | None:
        """How the run has ended, such as ``converged``; None while there are steps to take."""
        return self._core.status

    @property
    def objective(self) -> float:
        """The weighted NLL plus the penalty, or an SVM's dual."""
        return self._core.objective

    @property
    def last_step(self) -> dict[str, Any] | None:
        """What the step that led here did, with its ``kind``. Its ``rows`` are places in ``alpha``."""
        record = json.loads(self._core.last_step) or {}
        return next(({**fields, "kind": kind} for kind, fields in record.items()), None)

    @property
    def rows(self) -> NDArray[np.int64]:
        """The places in X of the rows that train. Those that are held out or left out are not among them."""
        return self._core.rows

    @property
    def alpha(self) -> NDArray[np.float64]:
        """A two-class SVM's α for each of ``rows``."""
        if (alpha := self._core.alpha) is None:
            raise ValueError("only an SVM of two classes has one α for each row. See w, or open a pair.")
        return alpha

    @property
    def feature_names(self) -> list[str]:
        """What each place in ``w`` stands for."""
        return list(dict.fromkeys(name for weights in self._core.model(False).weights() for name, _ in weights))

    @property
    def w(self) -> NDArray[np.float64]:
        """The weights, in the scaled units. Many classes have a row for each class, or an SVM for each pair."""
        functions = [dict(weights) for weights in self._core.model(False).weights()]
        names = list(dict.fromkeys(name for weights in functions for name in weights))
        w = np.array([[weights.get(name, 0.0) for name in names] for weights in functions])
        return w.reshape(-1) if len(functions) == 1 else w

    @property
    def b(self) -> float | NDArray[np.float64]:
        """The bias, or one for each row of ``w``."""
        biases = self._core.model(False).biases
        return biases[0] if len(biases) == 1 else np.array(biases)

    def diagnose(self) -> list[Finding]:
        """What the data and the fit show, warnings first."""
        return [
            Finding(code, is_warning, text, dict(remedy)) for code, is_warning, text, remedy in self._core.findings()
        ]

    def model(self) -> Model:
        """The model as it stands at the current step."""
        return Model(self._core.model(True), self._labels)
