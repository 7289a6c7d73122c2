"""Arrow batches on the executors, and the files that they need."""

import atexit
import os
import shutil
import tempfile
import uuid
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pyarrow as pa
from pyspark import SparkFiles
from pyspark.sql import DataFrame

from tallygram.errors import DataError

#: About how much text an executor counts at a time.
COUNTED_BYTES = 16 << 20


def column(df: DataFrame, name: str) -> str:
    """The frame's own spelling of a column's name."""
    found = [own for own in df.columns if own == name] or [
        own for own in df.columns if own.lower() == name.lower()
    ]
    if not found:
        raise DataError(f"there is no column {name!r}; the frame has {df.columns}")
    return found[0]


def selected(df: DataFrame, names: list[str]) -> DataFrame:
    return df.select(*("`" + column(df, name).replace("`", "``") + "`" for name in names))


def strings(array: Any) -> Any:
    """A column as text. As for the command, a missing text is an empty one."""
    return (array if pa.types.is_string(array.type) else array.cast(pa.large_string())).fill_null("")


def gathered(batches: Iterator[Any]) -> Iterator[Any]:
    """Tables of several batches each, since counting has a cost for each call."""
    pending, size = [], 0
    for batch in batches:
        pending.append(batch)
        if (size := size + batch.nbytes) >= COUNTED_BYTES:
            yield pa.Table.from_batches(pending)
            pending, size = [], 0
    if pending:
        yield pa.Table.from_batches(pending)


def fresh_path() -> Path:
    """Where to put a file for `ship`. It must last as long as executors may ask for it."""
    folder = tempfile.mkdtemp(prefix="tallygram-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return Path(folder, f"tallygram-{uuid.uuid4().hex}")


class Shipped:
    """A file that Spark has sent to every executor, once."""

    def __init__(self, df: DataFrame, path: Path) -> None:
        df.sparkSession.sparkContext.addFile(str(path))
        self.name = path.name

    def __fspath__(self) -> str:
        return SparkFiles.get(self.name)


def with_files_shipped(df: DataFrame, keywords: dict[str, Any]) -> dict[str, Any]:
    """Keywords in which each file of the driver's has become one that executors have too."""

    def shipped(value: Any) -> Any:
        if not isinstance(value, str | os.PathLike):
            return value if value is None else list(value)
        return Shipped(df, shutil.copyfile(value, fresh_path()))

    files = {name: shipped(keywords[name]) for name in ("vocabulary",) if keywords.get(name)}
    if str(keywords.get("tokenizer") or "words").lower() not in ("words", "whitespace", "chars"):
        files["tokenizer"] = shipped(keywords["tokenizer"])
    if keywords.get("dictionary"):
        files["dictionary"] = {name: shipped(own) for name, own in keywords["dictionary"].items()}
    return keywords | files
