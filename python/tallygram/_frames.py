"""Data frames, whose further columns reach the library as a table of JSON Lines."""

import json
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from tallygram._inputs import listed
from tallygram.errors import DataError


def is_missing(value: Any) -> bool:
    return value is None or (value != value) is not False


@contextmanager
def as_table(frame: Any, texts: list[str], others: list[str], added: dict[str, list[Any]]) -> Iterator[Path]:
    """A temporary file with the frame's columns `texts` and any of `others`, and the `added` ones,
    whose names are put in brackets."""
    own = {str(name).strip().lower(): name for name in getattr(frame, "column_names", frame.columns)}
    if missing := [name for name in texts if name.lower() not in own]:
        raise DataError(f"there is no column {missing[0]!r}; name the text's with text=, from {list(own)}")
    columns = {name: listed(frame[own[name.lower()]]) for name in texts + others if name.lower() in own}
    for name, values in added.items():
        if len(values) != frame.shape[0]:
            raise DataError(f"there are {frame.shape[0]} texts and {len(values)} {name}s")
    columns |= {f"({name})": values for name, values in added.items()}
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "frame.jsonl")
        with path.open("w", encoding="ascii") as file:
            for at in range(frame.shape[0]):
                row = {
                    name: None if is_missing(values[at]) else values[at] for name, values in columns.items()
                }
                if all(row[name] is None for name in texts):
                    raise DataError(f"the text at position {at} is missing; drop or fill it")
                file.write(json.dumps(row, default=str) + "\n")
        yield path
