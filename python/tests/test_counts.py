"""`count`."""

from collections import Counter

import pandas as pd
import polars as pl
import pytest

import tallygram
from tallygram import DataError, SettingError

LINES = ["red fox runs", "red hen sits", "red fox sits", "old hen runs"]


def scan(orders):
    padded = [["<s>", *line.split(), "</s>"] for line in LINES]
    return Counter(
        tuple(words[at : at + n]) for words in padded for n in orders for at in range(len(words) - n + 1)
    )


def test_counts_are_a_sequence_in_order(examples):
    expected = sorted(scan([1, 2, 3]).items(), key=lambda item: (-item[1], item[0]))
    expected = [(" ".join(words), count, None, None) for words, count in expected]
    for source in (LINES, pd.Series(LINES), examples / "animals.txt"):
        counts = tallygram.count(source, "1-3", memory="100M")
        assert list(counts) == expected
    assert (len(counts), counts[-1], counts[1:6:2]) == (len(expected), expected[-1], expected[1:6:2])
    assert list(pd.DataFrame(counts)["count"]) == [row[1] for row in expected]
    with pytest.raises(IndexError):
        counts[len(expected)]


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
def test_groups_and_weights_are_columns_or_values(frame):
    columns = {"text": ["tea tea", "tea soup"], "shop": ["a", "b"], "times": [3, 1]}
    named = tallygram.count(frame(columns), by="shop", weight="times", no_boundaries=True)
    given = tallygram.count(columns["text"], by=["a", "b"], weight=[3, 1], no_boundaries=True)
    assert list(named) == list(given)
    assert [(row.group, row.ngram, row.count) for row in named] == [
        ("a", "tea", 6),
        ("b", "soup", 1),
        ("b", "tea", 1),
    ]


def test_messages_name_keywords():
    with pytest.raises(SettingError, match="pass orders=2"):
        tallygram.count(LINES, 3, rank="llr")
    with pytest.raises(DataError, match="not a whole number"):
        tallygram.count(LINES, weight=[1, 1, 0.5, 1])
    with pytest.raises(DataError, match="4 texts and 1 weights"):
        tallygram.count(LINES, weight=[1])
