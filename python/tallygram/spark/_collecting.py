"""Brings one large value from the executors to the driver."""

import math
import re
from collections.abc import Callable
from typing import Any

from pyspark import RDD, StorageLevel
from pyspark.sql import DataFrame

from tallygram.spark._shipping import is_remote

#: How many values a task merges.
FAN_IN = 8
MOST_PIECE_BYTES = 256 << 20
#: The letters of Spark's sizes, each 1024 times the one before.
UNITS = "bkmgtp"


def merged(values: "RDD[bytes]", merge: Callable[[bytes, bytes], bytes]) -> "RDD[bytes]":
    """At most one value, made in a tree. Spark's `treeReduce` would send several to the driver."""
    while True:
        partitions = math.ceil(values.getNumPartitions() / FAN_IN) or 1

        def keyed(index: int, found: Any, partitions: int = partitions) -> Any:
            return ((index % partitions, value) for value in found)

        values = values.mapPartitionsWithIndex(keyed).reduceByKey(merge, partitions).values()
        if partitions == 1:
            return values


def piece_bytes(values: "RDD[bytes]") -> int:
    """How much one job may safely return."""
    setting = values.context.getConf().get("spark.driver.maxResultSize") or "1g"
    size = re.match(rf"\s*(\d+)([{UNITS}]?)", setting.lower())
    limit = int(size[1]) * 1024 ** UNITS.index(size[2] or "b") if size else 0
    # A limit of 0 is none.
    return min(limit // 2, MOST_PIECE_BYTES) if limit else MOST_PIECE_BYTES


def only_value(values: "RDD[bytes]") -> bytes | None:
    """The value, if there is one. A job fetches each piece, since `maxResultSize` bounds one job's result."""
    size = piece_bytes(values)
    values.persist(StorageLevel.DISK_ONLY)
    try:
        pieces: list[bytes] = []
        while not pieces or len(pieces[-1]) == size:
            start = len(pieces) * size
            found = values.map(lambda value, start=start: value[start : start + size]).collect()  # type: ignore[misc]
            if not found:
                return None
            pieces.append(found[0])
        return b"".join(pieces)
    finally:
        values.unpersist()


def merged_value(values: DataFrame, merge: Callable[[bytes, bytes], bytes]) -> tuple[bytes | None, int]:
    """The merger of a frame's values, of which a partition has at most one, and how many there may be."""
    if not is_remote(values):
        rows = values.rdd
        return only_value(merged(rows.map(lambda row: bytes(row[0])), merge)), rows.getNumPartitions()
    # Spark Connect has no RDDs, and a frame's batch could not hold several large values.
    total = None
    count = 0
    for row in values.toLocalIterator():
        total = bytes(row[0]) if total is None else merge(total, bytes(row[0]))
        count += 1
    return total, count
