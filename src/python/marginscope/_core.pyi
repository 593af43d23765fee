from os import PathLike
from typing import Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

_Floats: TypeAlias = NDArray[np.float64]
_Path: TypeAlias = str | PathLike[str]
_File: TypeAlias = bytes | _Path
_Rows: TypeAlias = _Floats | tuple[NDArray[np.uintp], NDArray[np.uint32], _Floats, int] | list[str]
_Given: TypeAlias = list[tuple[str, str]]
_Found: TypeAlias = tuple[str, bool, str, list[tuple[str, str | None]]]
_Wanted: TypeAlias = Literal["class", "scores", "functions", "probabilities"]

VERSION: str

def main(arguments: list[str]) -> int: ...
def explore(file: _File, is_temporary: bool, settings: _Given, out: _Path) -> int: ...
def fit(
    x: _Rows,
    names: list[str] | None,
    classes: list[str],
    codes: NDArray[np.uint32],
    weights: _Floats | None,
    settings: _Given,
) -> Fit: ...

class Fit:
    model: Model
    findings: list[_Found]
    status: str
    steps: list[int]
    def support(self) -> list[tuple[NDArray[np.uint32], _Floats]]: ...

class Model:
    classes: list[str]
    takes: Literal["table", "gram", "indices", "vectors", "sequences"]
    columns: list[str]
    settings: str
    threshold: float
    biases: list[float]
    platts: list[tuple[float, float]]
    def __init__(self, json: str) -> None: ...
    @staticmethod
    def load(path: _Path) -> Model: ...
    def first_index(self) -> int: ...
    def save(self, path: _Path) -> None: ...
    def weights(self) -> list[list[tuple[str, float]]]: ...
    def apply(
        self, wanted: _Wanted, x: _File | _Rows, names: list[str] | None, settings: _Given
    ) -> tuple[_Floats, list[str]]: ...

class Run:
    steps: int
    status: str | None
    objective: float
    last_step: str
    rows: NDArray[np.int64]
    alpha: _Floats | None
    def __init__(self, file: _File, settings: _Given) -> None: ...
    def step(self, count: int) -> int: ...
    def go_to(self, step: int) -> None: ...
    def change(self, given: _Given, to_default: list[str]) -> None: ...
    def pair(self, one: str, other: str) -> Run: ...
    def model(self, is_whole: bool) -> Model: ...
    def first_findings(self) -> list[_Found]: ...
    def findings(self) -> list[_Found]: ...
