"""Users' containers, in the few forms that the native module takes."""

import os
import sys
from collections.abc import Iterable
from typing import Any, TypeAlias

from tallygram.errors import DataError, SettingError

Path: TypeAlias = str | os.PathLike[str]
#: Strings in any iterable, array or series, or the `pathlib.Path` of a file or folder.
Texts: TypeAlias = Iterable[str] | os.PathLike[str] | Any
Source: TypeAlias = os.PathLike[str] | list[Any] | tuple[Any, ...]


def is_frame(value: object) -> bool:
    return hasattr(value, "columns") and hasattr(value, "shape")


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
    table: Any = texts
    if len(getattr(table, "shape", ())) == 2:
        if table.shape[1] != 1:
            raise DataError(f"expected one column of texts, not {table.shape[1]}; choose one")
        table = table[getattr(table, "column_names", table.columns)[0]] if is_frame(table) else table[:, 0]
    if getattr(getattr(table, "dtype", None), "storage", None) == "pyarrow":
        table = table.array.__arrow_array__() if hasattr(table, "array") else table
    elif type(table).__module__.startswith("polars") and "pyarrow" in sys.modules:
        table = sys.modules["pyarrow"].chunked_array(table)
    chunks = getattr(table, "chunks", [table])
    is_arrow = all(
        hasattr(chunk, "__arrow_c_array__") and not hasattr(chunk, "dictionary") for chunk in chunks
    )
    return tuple(chunks) if is_arrow else listed(table)


def names(value: str | int | Iterable[str | int] | None) -> list[str] | None:
    """One name or several."""
    if value is None:
        return None
    return [str(value)] if isinstance(value, str | int) else [str(name) for name in value]


def lengths(name: str, value: str | int | tuple[int, int] | None) -> tuple[int, int] | None:
    """`2`, `"1-2"` or `(1, 2)` as a pair."""
    if value is None:
        return None
    try:
        parts: list[Any] = str(value).split("-") if isinstance(value, str | int) else list(value)
        low, high = map(int, parts * (2 // len(parts)))
    except (TypeError, ValueError, ZeroDivisionError):
        raise SettingError(f"{name} must be like 2, '1-2' or (1, 2), not {value!r}") from None
    return low, high


def words(value: Path | Iterable[str] | None) -> Path | list[str] | None:
    """A file that lists words, or the words."""
    return value if value is None or isinstance(value, str | os.PathLike) else listed(value)
