"""Trains a language model on a data frame."""

import inspect
import os
import pathlib
from collections.abc import Iterable, Iterator
from typing import Any

import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from tallygram import _inputs, _native
from tallygram._files import Handle
from tallygram._inputs import Path
from tallygram._inputs.reading import checked
from tallygram._language_model import LanguageModel, training_keywords
from tallygram.spark._columns import require, selected
from tallygram.spark._counting import StreamMaker, count_ngrams, counted_words, packed_ngrams
from tallygram.spark._parts import estimate_on_executors
from tallygram.spark._shipping import with_files_shipped

#: At most about so many n-grams come to the driver at a time.
PARTITION_NGRAMS = 2_000_000


def pack(batches: Iterator[Any], key_bytes: int) -> Iterator[Any]:
    """Each batch as one row, since the driver takes rows one at a time."""
    for batch in batches:
        keys, counts = packed_ngrams(batch, key_bytes)
        yield pa.RecordBatch.from_pydict({"keys": [keys], "counts": [counts]})


def estimate_on_driver(
    rows: DataFrame, stream: _native.CountStream, maker: StreamMaker, word_counts: list[int]
) -> _native.LanguageModel:
    ngrams = rows.mapInArrow(lambda batches: count_ngrams(batches, maker), "key binary, count long")
    # There are at most as many n-grams as tokens.
    partitions = 1 + sum(word_counts) // PARTITION_NGRAMS
    summed = ngrams.groupBy("key").agg(F.sum("count").alias("count"))
    ordered = summed.repartitionByRange(partitions, "key").sortWithinPartitions("key")
    packed = ordered.mapInArrow(lambda batches: pack(batches, maker.key_bytes), "keys binary, counts binary")
    for keys, counts in packed.toLocalIterator():
        stream.push(bytes(keys), bytes(counts))
    return stream.finish()


def train_language_model(
    df: DataFrame,
    text: str | Iterable[str] = "text",
    order: int = 5,
    *,
    shared_dir: Path | None = None,
    **keywords: Any,
) -> LanguageModel:
    """The very model that `LanguageModel.train` gives on all rows of `df`, with the same keywords.

    Executors count, and Spark sums and sorts. With `shared_dir`, a folder that the driver and all executors
    can write at the same path, the executors also estimate, and the driver only joins their files. Without
    it, the driver estimates from the sorted counts. Each stays within `memory`. The frame is computed twice,
    so it must give the same rows each time.
    """
    arguments = inspect.signature(LanguageModel.train).bind([], order, **keywords).arguments
    checked(arguments.get("reading", {}))
    rows = selected(df, [require(df, name, "text") for name in _inputs.names(text) or ["text"]])
    shipped = with_files_shipped(df, keywords)
    driver_keywords = training_keywords(order=order, **shipped)
    # The driver's temporary folder and its phrases need not exist on the executors.
    task_keywords = driver_keywords | {"temp_dir": None, "phrases": None}
    # A mistaken setting is found here, and not by every task in turn.
    _native.CountStream([], driver_keywords)

    words = counted_words(rows, task_keywords)
    stream = _native.CountStream(words, driver_keywords)
    maker = StreamMaker(rows, words, task_keywords)
    word_counts = [count for _, count in words]
    if shared_dir is None:
        native = estimate_on_driver(rows, stream, maker, word_counts)
    else:
        native = estimate_on_executors(rows, stream, maker, word_counts, pathlib.Path(os.fspath(shared_dir)))
    return LanguageModel(Handle(native))._made_for(keywords.get("to"), keywords.get("compact", False))
