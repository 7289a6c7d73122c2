"""A frame's columns on the driver, and its Arrow batches on the executors."""

from collections.abc import Iterator
from typing import Any

import pyarrow as pa
from pyspark.sql import DataFrame

from tallygram.errors import DataError

#: About how much text an executor counts at a time.
COUNTED_BYTES = 16 << 20


def column(df: DataFrame, name: str) -> str:
    """The frame's own spelling of a column's name."""
    if name in df.columns:
        return name
    for candidate in df.columns:
        if candidate.lower() == name.lower():
            return candidate
    raise DataError(f"there is no column {name!r}; the frame has {df.columns}")


def selected(df: DataFrame, names: list[str]) -> DataFrame:
    # Without backticks, Spark takes a dot in a name for a field of a struct.
    quoted = ["`" + column(df, name).replace("`", "``") + "`" for name in names]
    return df.select(*quoted)


def strings(array: Any) -> Any:
    """A column as text. As for the command, a missing text is an empty one."""
    if not pa.types.is_string(array.type):
        array = array.cast(pa.large_string())
    return array.fill_null("")


def gathered(batches: Iterator[Any]) -> Iterator[Any]:
    """Tables of several batches each, since counting has a cost for each call."""
    pending = []
    pending_bytes = 0
    for batch in batches:
        pending.append(batch)
        pending_bytes += batch.nbytes
        if pending_bytes >= COUNTED_BYTES:
            yield pa.Table.from_batches(pending)
            pending = []
            pending_bytes = 0
    if pending:
        yield pa.Table.from_batches(pending)
