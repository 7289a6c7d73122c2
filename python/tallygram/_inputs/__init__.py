"""Users' containers, in the few forms that the native module takes.

They are told apart by their attributes, so that pandas, Polars and Arrow need not be imported.
"""

import contextlib
import os
import sys
from collections.abc import Iterable
from typing import Any, TypeAlias

import numpy as np

from tallygram import _native
from tallygram.errors import DataError, SettingError

Path: TypeAlias = str | os.PathLike[str]
#: Strings in any iterable, array or series, or the `pathlib.Path` of a file or folder.
Texts: TypeAlias = Iterable[str] | os.PathLike[str] | Any
#: A path, a list of strings, a tuple of Arrow arrays, or a frame's columns by name.
Source: TypeAlias = os.PathLike[str] | list[Any] | tuple[Any, ...] | dict[str, list[Any]]


def is_frame(value: object) -> bool:
    return hasattr(value, "columns") and hasattr(value, "shape")


def column_names(frame: Any) -> Any:
    # An Arrow table's `columns` are its data.
    return frame.column_names if hasattr(frame, "column_names") else frame.columns


def listed(values: Any) -> list[Any]:
    """The items as Python's own objects, by position whatever a series' index is."""
    if isinstance(values, list):
        return values
    for method in ("to_pylist", "tolist", "to_list"):
        if hasattr(values, method):
            try:
                return list(getattr(values, method)())
            except UnicodeDecodeError:
                raise not_utf8(values) from None
    return list(values)


def not_utf8(strings: Any) -> DataError:
    """The error for an Arrow array, or a series around one, with a string that cannot be decoded."""
    position = 0
    with contextlib.suppress(UnicodeDecodeError):
        for value in strings:
            if hasattr(value, "as_py"):
                value.as_py()
            position += 1
    return DataError(
        f"the value at position {position} is not valid UTF-8; decode it with its own encoding first"
    )


def builtin(value: Any) -> Any:
    """A NumPy scalar or array as Python's own, and anything else as it is."""
    if not isinstance(value, np.generic | np.ndarray):
        return value
    # NumPy would give a time in nanoseconds as a bare integer.
    if isinstance(value, np.datetime64 | np.timedelta64):
        return None if np.isnat(value) else str(value)
    return value.tolist()


def is_missing(value: Any) -> bool:
    """For a value that `builtin` gave."""
    # NaN and NaT differ from themselves, and pandas' NA gives NA for the comparison.
    return value is None or (value != value) is not False


def weights(sample_weight: Any) -> list[float]:
    numbers = []
    for position, weight in enumerate(listed(sample_weight)):
        try:
            numbers.append(float(weight))
        except (TypeError, ValueError):
            raise DataError(
                f"the weight at position {position} is {weight!r}, not a number; drop or fill it"
            ) from None
    return numbers


def source(texts: Texts) -> Source:
    """A path, a list of strings, or a tuple of Arrow arrays that share the caller's memory."""
    if isinstance(texts, os.PathLike):
        return texts
    is_many = isinstance(texts, Iterable) or is_frame(texts) or hasattr(texts, "__arrow_c_array__")
    if isinstance(texts, str | bytes) or not is_many:
        raise DataError(
            f"expected many texts, not one {type(texts).__name__}; "
            "put one text in a list, and name a file by a pathlib.Path"
        )
    column = as_arrow_if_free(only_column(texts))
    chunks = getattr(column, "chunks", [column])
    if all(is_plain_arrow(chunk) for chunk in chunks):
        return tuple(chunks)
    return listed(column)


def only_column(texts: Any) -> Any:
    """The column of a frame or a matrix. Anything else is a column already."""
    if len(getattr(texts, "shape", ())) != 2:
        return texts
    if texts.shape[1] != 1:
        raise DataError(f"expected one column of texts, not {texts.shape[1]}; choose one")
    if is_frame(texts):
        return texts[column_names(texts)[0]]
    return texts[:, 0]


def as_arrow_if_free(column: Any) -> Any:
    """The Arrow array inside a pandas or Polars series, where getting it copies and imports nothing."""
    dtype = getattr(column, "dtype", None)
    if getattr(dtype, "storage", None) == "pyarrow":
        return column.array.__arrow_array__() if hasattr(column, "array") else column
    if type(column).__module__.startswith("polars") and "pyarrow" in sys.modules:
        return sys.modules["pyarrow"].chunked_array(column)
    return column


def is_plain_arrow(chunk: Any) -> bool:
    return hasattr(chunk, "__arrow_c_array__") and not hasattr(chunk, "dictionary")


def names(value: str | int | Iterable[str | int] | None) -> list[str] | None:
    """One name or several."""
    if value is None:
        return None
    if not isinstance(value, Iterable) or isinstance(value, str):
        return [str(value)]
    return [str(name) for name in value]


def name(value: str | int | None) -> str | None:
    """A column's or a sheet's name or number."""
    return None if value is None else str(value)


def lengths(name: str, value: str | int | tuple[int, int] | None) -> tuple[int, int] | None:
    """`2`, `"1-2"` or `(1, 2)` as a pair."""
    if value is None:
        return None
    try:
        is_one = isinstance(value, str | int | np.integer)
        given: Any = str(value).split("-") if is_one else value
        parts = list(given)
        if len(parts) == 1:
            parts *= 2
        low, high = map(int, parts)
    except (TypeError, ValueError):
        raise SettingError(f"{name} must be like 2, '1-2' or (1, 2), not {value!r}") from None
    return low, high


def words(value: Path | Iterable[str] | None) -> Path | list[str] | None:
    """A file that lists words, or the words."""
    if value is None or isinstance(value, str | os.PathLike):
        return value
    return listed(value)


def alphabet(value: Path | Iterable[str] | None) -> list[str] | None:
    """A decoder's labels. A file is read at once, so that no other process needs it."""
    if isinstance(value, str | os.PathLike):
        return [*_native.read_alphabet(value)]
    return None if value is None else listed(value)
