"""The protocol for learning from few labels, with its splits as files.

A set's training rows are shuffled. The first few hundred keep their labels, and the next few thousand are
the pool, whose labels are hidden. Settings are developed with seeds from 4 up, against those hidden
labels. Figures are means over `SEEDS`, on test rows.
"""

import csv
import functools
import json
import os
import random
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from harness.workbench import DATA, WORK, labelled

SETS = ("banking77", "clinc150", "trec6", "sst2", "tweeteval-emotion", "20newsgroups", "imdb", "sms-spam")
# Its labels are not topics, and its classes are unequal. It is no part of the means.
AIRLINE = "airline"
AIRLINE_FILE = DATA / "raw/airline-Tweets.csv"
SEEDS = (1, 2, 3)

LABELLED_ROWS = {"banking77": 500, "clinc150": 1000}
USUAL_LABELLED_ROWS = 300
POOL_ROWS = {"20newsgroups": 6000, "imdb": 6000}
USUAL_POOL_ROWS = 10_000
TEST_ROWS = 2000


class Row(NamedTuple):
    text: str
    label: str


def shuffled(rows: Iterable[Row], seed: int) -> list[Row]:
    copy = list(rows)
    random.Random(seed).shuffle(copy)
    return copy


@functools.cache
def rows_of(name: str, part: str) -> list[Row]:
    """A set's "train" or "test" rows. The airline tweets come as one file, from which we draw the latter."""
    if name != AIRLINE:
        return [Row(text, label) for text, label in zip(*labelled(name, part), strict=True)]
    with AIRLINE_FILE.open(encoding="utf-8", newline="") as file:
        rows = shuffled((Row(row["text"], row["airline_sentiment"]) for row in csv.DictReader(file)), 0)
    return rows[:TEST_ROWS] if part == "test" else rows[TEST_ROWS:]


class Split:
    """One draw from a set. Its files are JSON lines, with a `text` and perhaps a `label`."""

    def __init__(self, name: str, seed: int) -> None:
        self.name = name
        self.seed = seed
        self.folder = WORK / "few-labels" / f"{name}-{seed}"
        rows = shuffled(rows_of(name, "train"), seed)
        labelled_rows = LABELLED_ROWS.get(name, USUAL_LABELLED_ROWS)
        self.labelled = rows[:labelled_rows]
        self.pool = rows[labelled_rows : labelled_rows + POOL_ROWS.get(name, USUAL_POOL_ROWS)]

    @functools.cached_property
    def test(self) -> list[Row]:
        return shuffled(rows_of(self.name, "test"), 0)[:TEST_ROWS]

    @functools.cached_property
    def labelled_file(self) -> Path:
        return self.with_labels("labelled", self.labelled)

    @functools.cached_property
    def pool_file(self) -> Path:
        """The pool's texts alone."""
        return self.without_labels("pool", self.pool)

    @functools.cached_property
    def hidden_file(self) -> Path:
        """The pool with its labels, to develop against."""
        return self.with_labels("hidden", self.pool)

    @functools.cached_property
    def test_file(self) -> Path:
        return self.with_labels("test", self.test)

    def with_labels(self, stem: str, rows: Iterable[Row]) -> Path:
        return self.write(stem, (row._asdict() for row in rows))

    def without_labels(self, stem: str, rows: Iterable[Row]) -> Path:
        return self.write(stem, ({"text": row.text} for row in rows))

    def write(self, stem: str, records: Iterable[Mapping[str, str]]) -> Path:
        self.folder.mkdir(parents=True, exist_ok=True)
        path = self.folder / f"{stem}.jsonl"
        # Two runs may share the folder.
        partial = path.with_name(f"{path.name}.{os.getpid()}")
        partial.write_text("".join(json.dumps(record) + "\n" for record in records), encoding="utf-8")
        partial.replace(path)
        return path
