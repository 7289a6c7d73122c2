"""Users' containers, in the few forms that the native module takes.

They are told apart by their attributes, so that pandas, Polars and Arrow need not be imported.
"""

import os
import sys
from collections.abc import Iterable
from typing import Any, TypeAlias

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
            return list(getattr(values, method)())
    return list(values)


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
    if isinstance(value, str | int):
        return [str(value)]
    return [str(name) for name in value]


def lengths(name: str, value: str | int | tuple[int, int] | None) -> tuple[int, int] | None:
    """`2`, `"1-2"` or `(1, 2)` as a pair."""
    if value is None:
        return None
    try:
        parts: list[Any] = str(value).split("-") if isinstance(value, str | int) else list(value)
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
