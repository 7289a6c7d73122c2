"""Files of the driver's that the executors need."""

import atexit
import os
import shutil
import tempfile
import uuid
from pathlib import Path
from typing import Any

from pyspark import SparkFiles
from pyspark.sql import DataFrame

#: Any other `tokenizer` is a file.
BUILT_IN_TOKENIZERS = ("words", "folded", "whitespace", "chars")


def fresh_path() -> Path:
    """Where to put a file that is to be `Shipped`. It must last as long as executors may ask for it."""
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


def portable(df: DataFrame, value: Any) -> Any:
    """A file, or words in any iterable, in a form that reaches the executors."""
    if isinstance(value, str | os.PathLike):
        return Shipped(df, shutil.copyfile(value, fresh_path()))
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
