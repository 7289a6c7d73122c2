"""Data frames of several columns, which reach the library as a list of values for each."""

from typing import Any

from tallygram._inputs import builtin, column_names, is_frame, is_missing, listed
from tallygram.errors import DataError


def is_wide_frame(value: Any) -> bool:
    """A frame of one column is only texts."""
    return is_frame(value) and value.shape[1] != 1


def cell(value: Any) -> Any:
    """A value as Python's own, and `None` if it is missing."""
    if type(value) is str:
        return value
    value = builtin(value)
    if isinstance(value, set | frozenset):
        return sorted(value, key=str)
    return None if is_missing(value) else value


def columns_of(frame: Any, texts: list[str], others: list[str]) -> dict[str, list[Any]]:
    """The frame's columns `texts`, and those of `others` that it has. Capitals matter only in a tie."""
    frame_names = {str(name).strip().lower(): name for name in column_names(frame)}
    for name in texts:
        if name.lower() not in frame_names:
            raise DataError(
                f"there is no column {name!r}; name the text's with text=, from {list(frame_names)}"
            )
    columns = {}
    for name in texts + others:
        if name.lower() in frame_names:
            own_name = name if name in column_names(frame) else frame_names[name.lower()]
            columns[name] = [cell(value) for value in listed(frame[own_name])]
    for position, cells in enumerate(zip(*(columns[name] for name in texts), strict=True)):
        if all(text is None for text in cells):
            raise DataError(f"the text at position {position} is missing; drop or fill it")
    return columns


def add_column(columns: dict[str, list[Any]], role: str, values: list[Any]) -> str:
    """Adds the labels or the weights, and returns their column's name.

    That is the role in brackets, since the frame may well have a column called `weight`.
    """
    rows = len(next(iter(columns.values())))
    if len(values) != rows:
        raise DataError(f"there are {rows} texts and {len(values)} {role}s")
    name = f"({role})"
    columns[name] = [cell(value) for value in values]
    return name
