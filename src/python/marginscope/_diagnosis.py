"""What the data or the fit shows, as warnings."""

import sys
import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from types import FrameType


class DiagnosisWarning(UserWarning):
    """The result may mislead, or the rows were not quite what the model expects."""


@dataclass(frozen=True)
class Finding:
    """Something that the data or the fit shows, and the settings that would mend it."""

    code: str
    """A name for its kind, such as ``separable``."""
    is_warning: bool
    text: str
    remedy: Mapping[str, str | None]
    """Settings with their new values; None is the default."""

    def __str__(self) -> str:
        remedy = ", ".join(f"{name}={literal(value)}" for name, value in self.remedy.items())
        return f"{self.text} Try {remedy}." if remedy else self.text


def literal(value: str | None) -> str:
    """A setting's value as Python spells it."""
    if value in (None, "true", "false"):
        return str(value).capitalize()
    try:
        float(str(value))
    except ValueError:
        return repr(value)
    return str(value)


def warn(message: str, category: type[Warning] = DiagnosisWarning) -> None:
    """Warns at the caller's line, however deep in this package the finding was made."""
    level = 1
    frame: FrameType | None = sys._getframe()
    while frame and frame.f_globals.get("__package__") == __package__:
        frame = frame.f_back
        level += 1
    warnings.warn(message, category, stacklevel=level)
