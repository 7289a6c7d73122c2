"""Estimates a language model on the executors, in parts that they write to a shared folder.

A part has all n-grams that follow some of the words. One pass writes each part's counts, and gives the
driver only their sums. A second estimates each part from those. The driver then joins the files.
"""

import itertools
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from tallygram import _native
from tallygram.errors import DataError, SettingError
from tallygram.spark._counting import BATCH_NGRAMS, StreamMaker, count_ngrams, packed_ngrams

#: A part has about so many tokens. Each costs a few passes over the vocabulary, so it also has several
#: for each word; and there are no more parts than a cluster can use.
PART_TOKENS = 2_000_000
PART_TOKENS_PER_WORD = 4
MOST_PARTS = 20_000
#: A key starts with the number of the previous word plus 1, and the three markers come first.
FIRST_WORD_FIELD = 4
SUMS_FILE = "sums"


@contextmanager
def work_folder(rows: DataFrame, shared_dir: Path) -> Iterator[Path]:
    """A fresh folder in `shared_dir`, which is removed afterwards."""
    if not shared_dir.is_dir():
        raise SettingError(
            f"shared_dir must be a folder that the driver has mounted, and {shared_dir} is none"
        )
    folder = shared_dir.absolute() / f"tallygram-{uuid.uuid4().hex}"
    folder.mkdir()
    try:
        # The executors may run as another user.
        shutil.copymode(shared_dir, folder)
        require_shared(rows, folder)
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def require_shared(rows: DataFrame, folder: Path) -> None:
    def look(_: Iterator[Any]) -> Iterator[Any]:
        yield pa.RecordBatch.from_pydict({"is_there": [folder.is_dir()]})

    if not all(row[0] for row in rows.sparkSession.range(1).mapInArrow(look, "is_there boolean").collect()):
        raise SettingError(f"the executors do not see {folder.parent}; mount shared_dir at this path on all")


def part_starts(word_counts: list[int]) -> NDArray[np.int64]:
    """The first field of each part's keys, but for the first part, which has the sentences' starts."""
    falling = np.sort(np.array(word_counts, np.int64))[::-1]
    tokens_before = falling.cumsum() - falling
    size = max(PART_TOKENS, PART_TOKENS_PER_WORD * len(falling), int(falling.sum()) // MOST_PARTS)
    _, first_words = np.unique(tokens_before // size, return_index=True)
    return first_words + FIRST_WORD_FIELD


def with_parts(batches: Iterator[Any], starts: NDArray[np.int64], key_bytes: int) -> Iterator[Any]:
    for batch in batches:
        keys, _ = packed_ngrams(batch, key_bytes)
        first_fields = np.frombuffer(keys, ">u4").reshape(len(batch), -1)[:, 0]
        parts = np.searchsorted(starts, first_fields, side="right")
        yield pa.RecordBatch.from_arrays(
            [pa.array(parts, pa.int64()), *batch.columns], ["part", "key", "count"]
        )


def part_path(folder: Path, part: int) -> Path:
    return folder / f"{part:06}.counts"


def runs_of_parts(batches: Iterator[Any]) -> Iterator[tuple[int, Any]]:
    """Cuts batches that are sorted by part so that each has one."""
    for batch in batches:
        parts, firsts, lengths = np.unique(batch["part"].to_numpy(), return_index=True, return_counts=True)
        for part, first, length in zip(parts, firsts, lengths, strict=True):
            yield int(part), batch.slice(first, length)


def write_parts(batches: Iterator[Any], maker: StreamMaker, folder: Path) -> Iterator[Any]:
    """Writes each part of a partition, and gives those of their sums that are not 0, with their places."""
    stream = None
    for part, runs in itertools.groupby(runs_of_parts(batches), key=lambda run: run[0]):
        stream = stream or maker.stream()
        for _, batch in runs:
            stream.push(*packed_ngrams(batch, maker.key_bytes))
        sums = np.frombuffer(stream.write_part(part_path(folder, part)), np.int64)
        # The last is always given, to show how many there are.
        places = np.append(np.flatnonzero(sums[:-1]), len(sums) - 1)
        rows = pa.RecordBatch.from_arrays([pa.array(places), pa.array(sums[places])], ["place", "sum"])
        for first in range(0, len(rows), BATCH_NGRAMS):
            yield rows.slice(first, BATCH_NGRAMS)


def pack_sums(batches: Iterator[Any]) -> Iterator[Any]:
    """Each batch as one row, since the driver takes rows one at a time."""
    for batch in batches:
        pairs = np.stack([column.to_numpy() for column in batch.columns], axis=1)
        yield pa.RecordBatch.from_pydict({"pairs": [pairs.tobytes()]})


def write_counts(rows: DataFrame, maker: StreamMaker, starts: NDArray[np.int64], folder: Path) -> bytes:
    """The first pass, which returns the sums of all parts."""
    ngrams = rows.mapInArrow(
        lambda batches: with_parts(count_ngrams(batches, maker), starts, maker.key_bytes),
        "part long, key binary, count long",
    )
    # A part is in one partition, so summing within it needs no second shuffle.
    by_part = ngrams.repartition(len(starts) + 1, "part").groupBy("part", "key")
    ordered = by_part.agg(F.sum("count").alias("count")).sortWithinPartitions("part", "key")
    of_parts = ordered.mapInArrow(lambda batches: write_parts(batches, maker, folder), "place long, sum long")
    packed = of_parts.groupBy("place").sum("sum").mapInArrow(pack_sums, "pairs binary")

    content = b"".join(row[0] for row in packed.toLocalIterator())
    if not content:
        raise DataError("the counts: there is no text to train on; it is empty or has only blank lines")
    places, values = np.frombuffer(content, np.int64).reshape(-1, 2).T
    sums = np.zeros(places.max() + 1, np.int64)
    sums[places] = values
    return sums.tobytes()


def estimate_parts(
    batches: Iterator[Any], maker: StreamMaker, folder: Path, parts: list[int]
) -> Iterator[Any]:
    """The rows are indexes of `parts`."""
    stream = maker.stream()
    sums = (folder / SUMS_FILE).read_bytes()
    for batch in batches:
        for index in batch["id"].to_pylist():
            stream.estimate_part(part_path(folder, parts[index]), sums)
        yield batch


def estimate_on_executors(
    rows: DataFrame, stream: _native.CountStream, maker: StreamMaker, word_counts: list[int], shared_dir: Path
) -> _native.LanguageModel:
    """`stream` is the driver's."""
    with work_folder(rows, shared_dir) as folder:
        sums = write_counts(rows, maker, part_starts(word_counts), folder)
        (folder / SUMS_FILE).write_bytes(sums)
        parts = sorted(int(path.stem) for path in folder.glob("*.counts"))
        indexes = rows.sparkSession.range(0, len(parts), numPartitions=len(parts))
        indexes.mapInArrow(lambda batches: estimate_parts(batches, maker, folder, parts), "id long").collect()
        return stream.join_parts([str(part_path(folder, part)) for part in parts], sums)
