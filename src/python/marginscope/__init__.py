"""Logistic regression and kernel SVMs that can be stepped, taken back and inspected.

``SVC`` and ``LogisticRegression`` stand in for scikit-learn's. ``load`` opens a saved model, ``Run`` steps a fit,
and ``explore`` opens the workbench.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from ._core import VERSION

if TYPE_CHECKING:
    from ._diagnosis import DiagnosisWarning, Finding
    from ._logistic import LogisticRegression
    from ._model import Model, load
    from ._run import Run
    from ._svc import SVC
    from ._workbench import explore
else:
    # The command starts here too, and must not wait for NumPy and scikit-learn.
    _HOMES = {
        "SVC": "_svc",
        "LogisticRegression": "_logistic",
        "Model": "_model",
        "load": "_model",
        "Run": "_run",
        "explore": "_workbench",
        "DiagnosisWarning": "_diagnosis",
        "Finding": "_diagnosis",
    }

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f".{_HOMES[name]}", __name__), name)

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]


__version__ = VERSION
__all__ = ["SVC", "DiagnosisWarning", "Finding", "LogisticRegression", "Model", "Run", "explore", "load"]
