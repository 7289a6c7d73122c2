"""Texts in memory that come with counts, weights or groups, as the native module's columns."""

import os
from collections.abc import Iterable, Mapping
from typing import Any, TypeAlias

from tallygram._inputs import Source, Texts, column_names, listed, names, source
from tallygram._inputs.frames import add_column, cell, columns_of, is_wide_frame
from tallygram.errors import DataError, SettingError

#: A column's name or number, or else a value for each text.
Column: TypeAlias = str | int | Iterable[Any] | None


def source_with(
    texts: Texts, reading: Mapping[str, Any], counts: bool = False, **roles: Column
) -> tuple[Source, dict[str, str | None]]:
    """The source, and the name of each role's column in it."""
    values = {role: listed(given) for role, given in roles.items() if is_values(given)}
    chosen = {
        role: None if given is None else str(given) for role, given in roles.items() if role not in values
    }
    if isinstance(texts, os.PathLike):
        if values:
            raise SettingError(f"with a file, {min(values)}= names a column")
        return texts, chosen
    if not counts and all(given is None for given in roles.values()):
        return source(texts), chosen

    if is_wide_frame(texts):
        columns = frame_columns(texts, names(reading.get("text")), [*filter(None, chosen.values())], counts)
    elif counts and not values:
        columns = count_columns(texts)
    else:
        if named := [role for role, column in chosen.items() if column is not None]:
            raise SettingError(f"these texts have no columns; give {named[0]}= a value for each")
        columns = {"text": text_column(texts)}
    for role, given in values.items():
        chosen[role] = add_column(columns, "group" if role == "by" else role, given)
    return columns, chosen


def is_values(given: Column) -> bool:
    return isinstance(given, Iterable) and not isinstance(given, str)


def frame_columns(
    frame: Any, texts: list[str] | None, others: list[str], counts: bool
) -> dict[str, list[Any]]:
    """Only the named columns are copied, unless the library has to choose among them all."""
    all_names = [str(column) for column in column_names(frame)]
    if texts and not counts and set(texts + others) <= set(all_names):
        return columns_of(frame, texts, others)
    return columns_of(frame, [], all_names)


def text_column(texts: Texts) -> list[Any]:
    found: Any = source(texts)
    # Arrow's text comes as a tuple of arrays.
    chunks = found if isinstance(found, tuple) else [found]
    column = [cell(text) for chunk in chunks for text in listed(chunk)]
    if None in column:
        raise DataError(f"the text at position {column.index(None)} is missing; drop or fill it")
    return column


def count_columns(counts: Any) -> dict[str, list[Any]]:
    """From a mapping or a series of counts, or from pairs. An n-gram is a string, or a tuple of words."""
    ngrams, numbers = [], []
    for position, pair in enumerate(counts.items() if hasattr(counts, "items") else counts):
        if not isinstance(pair, tuple | list) or len(pair) < 2:
            raise DataError(
                f"the item at position {position} is {pair!r}, not an n-gram with its count; "
                "give a mapping, pairs, a frame, or a file's pathlib.Path"
            )
        ngram = pair[0]
        ngrams.append(" ".join(map(str, ngram)) if isinstance(ngram, tuple | list) else cell(ngram))
        numbers.append(cell(pair[1]))
    return {"ngram": ngrams, "count": numbers}
