"""Trains a language model on a data frame."""

import inspect
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from tallygram import _inputs, _native
from tallygram._files import Handle
from tallygram._inputs.reading import checked
from tallygram._language_model import LanguageModel, training_keywords
from tallygram.errors import DataError
from tallygram.spark._batches import gathered, joined
from tallygram.spark._columns import require, selected
from tallygram.spark._shipping import with_files_shipped

#: At most about so many n-grams come to the driver at a time.
PARTITION_NGRAMS = 2_000_000
#: How many n-grams an executor hands to Spark at a time.
BATCH_NGRAMS = 100_000
#: An n-gram's key has so many bytes for each word of the order.
KEY_BYTES_PER_WORD = 4


def count_words(batches: Iterator[Any], keywords: dict[str, Any]) -> Iterator[Any]:
    """Words and their counts. If the text is bad, a message with a null count takes their place."""
    for table in gathered(batches):
        counts: list[Any]
        try:
            words, counts = _native.CountStream.count_words(tuple(joined(table.columns).chunks), keywords)
        except DataError as error:
            words = [f"in a part of the frame, {error}"]
            counts = [None]
        columns = [pa.array(words, pa.string()), pa.array(counts, pa.int64())]
        yield pa.RecordBatch.from_arrays(columns, ["word", "count"])


def counted_words(rows: DataFrame, keywords: dict[str, Any]) -> list[tuple[str, int]]:
    counted = rows.mapInArrow(lambda batches: count_words(batches, keywords), "word string, count long")
    words = []
    # With `collect`, all of them together would have to fit into `spark.driver.maxResultSize`.
    for word, count in counted.groupBy("word").sum("count").toLocalIterator():
        if count is None:
            raise DataError(word)
        words.append((word, count))
    return words


def count_ngrams(batches: Iterator[Any], stream: _native.CountStream) -> Iterator[Any]:
    for table in gathered(batches):
        packed_keys, packed_counts = stream.count_ngrams(tuple(joined(table.columns).chunks))
        counts = np.frombuffer(packed_counts, np.int64)
        if len(counts) == 0:
            continue
        key_type = pa.binary(len(packed_keys) // len(counts))
        keys = pa.Array.from_buffers(key_type, len(counts), [None, pa.py_buffer(packed_keys)])
        rows = pa.RecordBatch.from_arrays([keys.cast(pa.binary()), counts], ["key", "count"])
        for first in range(0, len(rows), BATCH_NGRAMS):
            yield rows.slice(first, BATCH_NGRAMS)


def pack(batches: Iterator[Any], key_bytes: int) -> Iterator[Any]:
    """Each batch as one row, since the driver takes rows one at a time."""
    for batch in batches:
        keys = batch["key"].cast(pa.binary(key_bytes))
        _, data = keys.buffers()
        packed_keys = data.slice(keys.offset * key_bytes, len(keys) * key_bytes).to_pybytes()
        packed_counts = batch["count"].to_numpy().tobytes()
        yield pa.RecordBatch.from_pydict({"keys": [packed_keys], "counts": [packed_counts]})


def summed_and_sorted(ngrams: DataFrame, tokens: int) -> DataFrame:
    # There are at most as many n-grams as tokens.
    partitions = 1 + tokens // PARTITION_NGRAMS
    summed = ngrams.groupBy("key").agg(F.sum("count").alias("count"))
    return summed.repartitionByRange(partitions, "key").sortWithinPartitions("key")


def train_language_model(
    df: DataFrame, text: str | Iterable[str] = "text", order: int = 5, **keywords: Any
) -> LanguageModel:
    """The very model that `LanguageModel.train` gives on all rows of `df`, with the same keywords.

    Executors count, Spark sums and sorts, and the driver estimates from the sorted counts within
    `memory`. The frame is computed twice, so it must give the same rows each time.
    """
    arguments = inspect.signature(LanguageModel.train).bind([], order, **keywords).arguments
    checked(arguments.get("reading", {}))
    rows = selected(df, [require(df, name, "text") for name in _inputs.names(text) or ["text"]])
    shipped = with_files_shipped(df, keywords)
    driver_keywords = training_keywords(order=order, **shipped)
    # The driver's temporary folder need not exist on the executors.
    task_keywords = driver_keywords | {"temp_dir": None}
    # A mistaken setting is found here, and not by every task in turn.
    _native.CountStream([], driver_keywords)

    words = counted_words(rows, task_keywords)
    shared_words = df.sparkSession.sparkContext.broadcast(words)
    ngrams = rows.mapInArrow(
        lambda batches: count_ngrams(batches, _native.CountStream(shared_words.value, task_keywords)),
        "key binary, count long",
    )
    ordered = summed_and_sorted(ngrams, tokens=sum(count for _, count in words))
    key_bytes = KEY_BYTES_PER_WORD * order
    packed = ordered.mapInArrow(lambda batches: pack(batches, key_bytes), "keys binary, counts binary")

    stream = _native.CountStream(words, driver_keywords)
    for keys, counts in packed.toLocalIterator():
        stream.push(bytes(keys), bytes(counts))
    shared_words.unpersist()
    model = LanguageModel(Handle(stream.finish()))
    return model._made_for(keywords.get("to"), keywords.get("compact", False))
