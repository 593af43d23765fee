"""Frames, arrays and sparse matrices as the files that the readers know, so that one set of rules reads them all."""

import io
import os
import re
import zipfile
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from numbers import Number
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

if TYPE_CHECKING:
    from ._core import _File, _Rows

Array = NDArray[Any]

SEQUENCE = "sequence"


def column_names(x: Any) -> list[Any] | None:
    """Those of a pandas or polars frame, an Arrow table, a dict of columns or a record array."""
    if isinstance(x, Mapping):
        return list(x)
    if isinstance(x, np.ndarray):
        return list(x.dtype.names) if x.dtype.names else None
    names = getattr(x, "column_names", getattr(x, "columns", None))
    return None if names is None else list(names)


def _is_missing(value: Any) -> bool:
    # NaN and NaT differ from themselves, and pandas' NA is neither equal nor unequal.
    return value is None or not isinstance(is_same := value == value, bool | np.bool_) or not is_same  # noqa: PLR0124


def column(values: Any, name: str) -> Array:
    """A column of numbers, truths, dates or strings. A missing value is NaN or the empty string."""
    array = np.asarray(values, dtype=object if isinstance(values, list | tuple) else None)
    if array.ndim != 1:
        raise ValueError(f"column {name!r} needs a name of its own, and one value in each row.")
    if array.dtype.kind not in "OT":
        return array
    cells = [None if _is_missing(cell) else cell for cell in array.tolist()]
    present = [cell for cell in cells if cell is not None]
    if any(isinstance(cell, list | tuple | dict | set | np.ndarray) for cell in present):
        raise ValueError(f"column {name!r} is nested. Give each of its parts a column.")
    if all(isinstance(cell, Number) and not isinstance(cell, bool | complex) for cell in present):
        return np.array(cells, dtype=float)
    return np.array(["" if cell is None else str(cell) for cell in cells])


def columns_of_frame(x: Any, names: list[Any]) -> dict[str, Array]:
    return {str(name): column(x[name], str(name)) for name in names}


def as_array(x: Any) -> Array:
    # A list of rows may hold numbers beside words, which NumPy would make all strings.
    return np.asarray(x, dtype=object if isinstance(x, list | tuple) else None)


def columns_of_array(x: Array, names: list[str]) -> dict[str, Array]:
    return {name: column(x[:, place], name) for place, name in enumerate(names)}


def is_sequences(x: Array) -> bool:
    return x.ndim == 1 and all(isinstance(item, str) for item in x)


def npz(columns: Mapping[str, Array]) -> bytes:
    lengths = {len(values) for values in columns.values()}
    if len(lengths) != 1 or 0 in lengths:
        raise ValueError(f"the columns need one length above 0, and have {sorted(lengths)} rows.")
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, values in columns.items():
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                np.save(member, values, allow_pickle=False)
    return content.getvalue()


def canonical_csr(x: Any) -> Any:
    """With ascending columns and no zeros, leaving the caller's matrix as it is."""
    x = sparse.csr_array(x, dtype=np.float64, copy=True)
    x.sum_duplicates()
    x.eliminate_zeros()
    return x


def vectors(x: Any) -> "_Rows":
    """An array or a sparse matrix as the core takes it."""
    if not sparse.issparse(x):
        return np.require(x, np.float64, "A")
    if x.shape[1] >= 2**32:
        raise ValueError("X has more than 2^32 columns. Use fewer.")
    x = canonical_csr(x)
    return x.indptr.astype(np.uintp), x.indices.astype(np.uint32), x.data, x.shape[1]


def _sparse_arff(x: Any, labels: list[str], weights: Array | None) -> bytes:
    """The one format that has sparse rows, named classes and weights."""
    x = canonical_csr(x)
    width = x.shape[1]
    if not len(labels) == x.shape[0] == len(labels if weights is None else weights):
        raise ValueError(f"X has {x.shape[0]} rows. Give one label, and any one weight, for each.")

    def quoted(label: str) -> str:
        return "'" + re.sub(r"(['\\])", r"\\\1", " ".join(label.splitlines())) + "'" if label else "?"

    classes = ",".join(quoted(label) for label in dict.fromkeys(labels) if label)
    lines = ["@relation X", *(f"@attribute x{number + 1} numeric" for number in range(width))]
    lines += [f"@attribute y {{{classes}}}", *["@attribute weight numeric"] * (weights is not None), "@data"]
    pairs = [f"{index} {value!r}" for index, value in zip(x.indices.tolist(), x.data.tolist())]
    for row, label in enumerate(labels):
        weight = [] if weights is None else [f"{width + 1} {weights[row]}"]
        entries = [*pairs[x.indptr[row] : x.indptr[row + 1]], f"{width} {quoted(label)}", *weight]
        lines.append("{" + ",".join(entries) + "}")
    return "\n".join(lines).encode()


@dataclass
class Training:
    """Labelled rows as a file, with the settings that read it rightly."""

    file: "_File"
    settings: dict[str, object] = field(default_factory=dict)
    labels: dict[str, Any] = field(default_factory=dict)
    """Each of y's values, by its name in the file."""


def _unused(name: str, columns: Mapping[str, Array]) -> str:
    taken = {name.lower() for name in columns}
    while name.lower() in taken:
        name += "_"
    return name


def training(x: Any, y: Any, sample_weight: Any) -> Training:
    """`x` may be a file's name. Beside a file or a frame, `y` and `sample_weight` may name columns."""
    names = column_names(x)
    if isinstance(x, str | os.PathLike):
        if not all(isinstance(named, str | None) for named in (y, sample_weight)):
            raise ValueError("beside a file, y and sample_weight name its columns.")
        return Training(x, {"label": y, "weight": sample_weight})
    if names is not None and y is None:
        return _with_weights(columns_of_frame(x, names), sample_weight, Training(b"", {"keep_case": True}))
    if names is not None and isinstance(y, str):
        if y not in names:
            raise ValueError(f"X has no column {y!r}. Its columns are {', '.join(map(str, names[:12]))}.")
        names.remove(y)
        y = x[y]

    values = as_array(y)
    if values.ndim == 0 or values.size != len(values):
        raise ValueError("y needs one label for each row of X.")
    labels = values.reshape(-1).tolist()
    spelled = ["" if _is_missing(label) else str(label).strip() for label in labels]
    given = Training(b"", {"keep_case": True, "label": "y"}, dict(zip(spelled, labels)))

    if sparse.issparse(x):
        weights = None if sample_weight is None else column(sample_weight, "sample_weight")
        given.settings |= {"id": "none", "weight": None if weights is None else "weight"}
        return replace(given, file=_sparse_arff(x, spelled, weights))
    if names is not None:
        columns = columns_of_frame(x, names)
    elif is_sequences(x := as_array(x)):
        columns = {SEQUENCE: x.astype(str)}
        given.settings["sequence"] = SEQUENCE
    elif x.ndim == 2:
        columns = columns_of_array(x, [f"x{number + 1}" for number in range(x.shape[1])])
        given.settings["id"] = "none"
    else:
        raise ValueError(f"X has the shape {x.shape}. Give a row for each example, or a list of sequences.")
    given.settings["label"] = label = _unused(str(getattr(y, "name", None) or "y"), columns)
    return _with_weights(columns | {label: np.array(spelled)}, sample_weight, given)


def _with_weights(columns: dict[str, Array], sample_weight: Any, given: Training) -> Training:
    if isinstance(sample_weight, str | None):
        given.settings["weight"] = sample_weight
    else:
        given.settings["weight"] = name = _unused("weight", columns)
        columns[name] = column(sample_weight, "sample_weight")
    return replace(given, file=npz(columns))
