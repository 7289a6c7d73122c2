"""Files of the driver's that the executors need."""

import atexit
import os
import shutil
import tempfile
import uuid
from pathlib import Path
from typing import Any

from pyspark import SparkFiles, TaskContext
from pyspark.sql import DataFrame

#: Any other `tokenizer` is a file.
BUILT_IN_TOKENIZERS = ("words", "folded", "whitespace", "chars")


def fresh_path() -> Path:
    """Where to put a file that is to be `Shipped`. It must last as long as executors may ask for it."""
    folder = tempfile.mkdtemp(prefix="tallygram-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return Path(folder, f"tallygram-{uuid.uuid4().hex}")


def is_remote(df: DataFrame) -> bool:
    """Whether the frame is one of Spark Connect, whose session has no context."""
    return type(df).__module__.startswith("pyspark.sql.connect")


def owner(df: DataFrame) -> Any:
    """What the files that are sent for this frame belong to."""
    return df.sparkSession if is_remote(df) else df.sparkSession.sparkContext


class Shipped:
    """A file that Spark has sent to every executor, once."""

    def __init__(self, df: DataFrame, path: Path) -> None:
        if is_remote(df):
            df.sparkSession.addArtifact(str(path), file=True)
        else:
            df.sparkSession.sparkContext.addFile(str(path))
        self.path = path

    def __fspath__(self) -> str:
        is_on_driver = TaskContext.get() is None
        return str(self.path) if is_on_driver else SparkFiles.get(self.path.name)


def portable(df: DataFrame, value: Any) -> Any:
    """A file, or words in any iterable, in a form that reaches the executors."""
    if isinstance(value, str | os.PathLike):
        # The extension may say how the file is read.
        copy = fresh_path().with_suffix("".join(Path(value).suffixes[-2:]))
        return Shipped(df, shutil.copyfile(value, copy))
    return None if value is None else list(value)


def with_files_shipped(df: DataFrame, keywords: dict[str, Any]) -> dict[str, Any]:
    """Keywords in which each file of the driver's has become one that executors have too."""
    shipped = dict(keywords)
    if vocabulary := keywords.get("vocabulary"):
        shipped["vocabulary"] = portable(df, vocabulary)
    tokenizer = keywords.get("tokenizer")
    if tokenizer and str(tokenizer).lower() not in BUILT_IN_TOKENIZERS:
        shipped["tokenizer"] = portable(df, tokenizer)
    if dictionaries := keywords.get("dictionary"):
        shipped["dictionary"] = {name: portable(df, words) for name, words in dictionaries.items()}
    return shipped
