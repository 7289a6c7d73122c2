"""Trains a language model on a data frame."""

import inspect
from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from tallygram import _native
from tallygram._files import Handle
from tallygram._language_model import LanguageModel, training
from tallygram.spark._batches import gathered, selected, strings, with_files_shipped

#: At most about so many n-grams come to the driver at a time.
PARTITION_NGRAMS = 2_000_000


def count_words(batches: Iterator[Any], keywords: dict[str, Any]) -> Iterator[Any]:
    for table in gathered(batches):
        words, counts = _native.CountStream.count_words(tuple(strings(table[0]).chunks), keywords)
        yield pa.RecordBatch.from_arrays(
            [pa.array(words, pa.string()), pa.array(counts, pa.int64())], ["word", "count"]
        )


def count_ngrams(batches: Iterator[Any], stream: _native.CountStream) -> Iterator[Any]:
    for table in gathered(batches):
        keys, packed = stream.count_ngrams(tuple(strings(table[0]).chunks))
        if len(counts := np.frombuffer(packed, np.int64)):
            fixed = pa.Array.from_buffers(
                pa.binary(len(keys) // len(counts)), len(counts), [None, pa.py_buffer(keys)]
            )
            rows = pa.RecordBatch.from_arrays([fixed.cast(pa.binary()), counts], ["key", "count"])
            yield from (rows.slice(first, 100_000) for first in range(0, len(rows), 100_000))


def pack(batches: Iterator[Any], width: int) -> Iterator[Any]:
    """Each batch as one row, since the driver takes rows one at a time."""
    for batch in batches:
        keys = batch["key"].cast(pa.binary(width))
        packed = keys.buffers()[1].slice(keys.offset * width, len(keys) * width).to_pybytes()
        yield pa.RecordBatch.from_pydict({"keys": [packed], "counts": [batch["count"].to_numpy().tobytes()]})


def train_language_model(df: DataFrame, text: str = "text", order: int = 5, **keywords: Any) -> LanguageModel:
    """The very model that `LanguageModel.train` gives on all rows of `df`, with the same keywords.

    Executors count, Spark sums and sorts, and the driver estimates from the sorted counts within
    `memory`. The frame is computed twice, so it must give the same rows each time.
    """
    inspect.signature(LanguageModel.train).bind([], order, **keywords)
    rows = selected(df, [text])
    shipped = with_files_shipped(df, keywords)
    own, theirs = (
        training(order=order, **shipped),
        training(order=order, **shipped | {"temp_dir": None}),
    )
    # A mistaken setting is found here, and not by every task in turn.
    _native.CountStream([], own)

    counted = rows.mapInArrow(lambda batches: count_words(batches, theirs), "word string, count long")
    words = [(word, count) for word, count in counted.groupBy("word").sum("count").collect()]
    shared = df.sparkSession.sparkContext.broadcast(words)
    ngrams = rows.mapInArrow(
        lambda batches: count_ngrams(batches, _native.CountStream(shared.value, theirs)),
        "key binary, count long",
    )
    partitions = 1 + sum(count for _, count in words) // PARTITION_NGRAMS
    summed = ngrams.groupBy("key").agg(F.sum("count").alias("count"))
    ordered = summed.repartitionByRange(partitions, "key").sortWithinPartitions("key")
    stream = _native.CountStream(words, own)
    for keys, counts in ordered.mapInArrow(
        lambda batches: pack(batches, 4 * order), "keys binary, counts binary"
    ).toLocalIterator():
        stream.push(bytes(keys), bytes(counts))
    shared.unpersist()
    return LanguageModel(Handle(stream.finish()))
