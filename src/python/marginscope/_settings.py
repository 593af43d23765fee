"""Keyword arguments as the settings of the solver core."""

import os
from collections.abc import Mapping

import numpy as np


def _quoted(item: object) -> str:
    return '"' + str(item).replace('"', '""') + '"' if "," in str(item) or '"' in str(item) else str(item)


def _text(value: object) -> str:
    if isinstance(value, Mapping):
        value = [f"{key}={item}" for key, item in value.items()]
    if isinstance(value, list | tuple | np.ndarray):
        return ",".join(map(_quoted, value))
    return str(value.item() if isinstance(value, np.generic) else value)


def given(settings: Mapping[str, object]) -> list[tuple[str, str]]:
    """A setting of None keeps its default."""
    return [(name.replace("_", "-"), _text(value)) for name, value in settings.items() if value is not None]


def threads() -> int | None:
    """joblib gives each of its workers a share of the cores through this variable."""
    stated = os.environ.get("OMP_NUM_THREADS", "")
    return min(int(stated), 1024) if stated.isdecimal() and int(stated) > 0 else None
