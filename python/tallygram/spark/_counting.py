"""Counts a frame's words and n-grams on the executors."""

import pickle
from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow as pa
from pyspark.sql import DataFrame

from tallygram import _native
from tallygram.errors import DataError
from tallygram.spark._batches import gathered, joined
from tallygram.spark._shipping import Shipped, fresh_path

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


class StreamMaker:
    """Gives a task a stream of the frame's words, which reach each executor once."""

    def __init__(self, rows: DataFrame, words: list[tuple[str, int]], keywords: dict[str, Any]) -> None:
        path = fresh_path()
        path.write_bytes(pickle.dumps(words))
        self.words = Shipped(rows, path)
        self.keywords = keywords
        self.key_bytes: int = KEY_BYTES_PER_WORD * keywords["order"]

    def stream(self) -> _native.CountStream:
        with open(self.words, "rb") as file:
            return _native.CountStream(pickle.load(file), self.keywords)


def count_ngrams(batches: Iterator[Any], maker: StreamMaker) -> Iterator[Any]:
    stream = maker.stream()
    for table in gathered(batches):
        packed_keys, packed_counts = stream.count_ngrams(tuple(joined(table.columns).chunks))
        counts = np.frombuffer(packed_counts, np.int64)
        key_type = pa.binary(maker.key_bytes)
        keys = pa.Array.from_buffers(key_type, len(counts), [None, pa.py_buffer(packed_keys)])
        rows = pa.RecordBatch.from_arrays([keys.cast(pa.binary()), counts], ["key", "count"])
        for first in range(0, len(rows), BATCH_NGRAMS):
            yield rows.slice(first, BATCH_NGRAMS)


def packed_ngrams(batch: Any, key_bytes: int) -> tuple[bytes, bytes]:
    """A batch's keys and counts as a stream takes them."""
    keys = batch["key"].cast(pa.binary(key_bytes))
    _, data = keys.buffers()
    packed_keys = data.slice(keys.offset * key_bytes, len(keys) * key_bytes).to_pybytes()
    return packed_keys, batch["count"].to_numpy().tobytes()
