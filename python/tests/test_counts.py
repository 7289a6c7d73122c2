"""`count`, and training from counts and weights."""

from collections import Counter

import pandas as pd
import polars as pl
import pytest

import tallygram
from tallygram import DataError, LanguageModel, SettingError, TallygramWarning

LINES = ["red fox runs", "red hen sits", "red fox sits", "old hen runs"]
QUERIES = ["red hen runs", "old fox", "new cat sits"]


def scan(orders):
    padded = [["<s>", *line.split(), "</s>"] for line in LINES]
    return Counter(
        tuple(words[at : at + n]) for words in padded for n in orders for at in range(len(words) - n + 1)
    )


def scores(model):
    return pytest.approx([model.score(query) for query in QUERIES], abs=1e-5)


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


def test_a_model_is_trained_from_counts_in_any_container(tmp_path):
    expected = scores(LanguageModel.train(LINES, 3))
    counts = tallygram.count(LINES, (1, 3))
    counts.save(tmp_path / "counts.csv")
    for source in (counts, scan([1, 2, 3]), pd.DataFrame(counts), tmp_path / "counts.csv"):
        assert [LanguageModel.train(source, 3, counts=True).score(query) for query in QUERIES] == expected


def test_a_weight_of_three_is_three_copies():
    expected = scores(LanguageModel.train([LINES[0]] * 3 + LINES[2:], 3))
    weights = [3, 0, 1, 1]
    frame = pd.DataFrame({"query": LINES, "hits": weights})
    for model in (
        LanguageModel.train(LINES, 3, weight=weights),
        LanguageModel.train(frame, 3, weight="hits"),
    ):
        assert [model.score(query) for query in QUERIES] == expected


def test_messages_name_keywords():
    with pytest.warns(TallygramWarning, match="train with counts=True"):
        LanguageModel.train(["red fox\t30", "red hen\t10"])
    with pytest.raises(SettingError, match="pass orders=2"):
        tallygram.count(LINES, 3, rank="llr")
    with pytest.raises(DataError, match="not a whole number"):
        LanguageModel.train(LINES, weight=[1, 1, 0.5, 1])
    with pytest.raises(DataError, match="not an n-gram with its count"):
        LanguageModel.train(LINES, counts=True)
    with pytest.raises(DataError, match="4 texts and 1 weights"):
        tallygram.count(LINES, weight=[1])


def test_prose_is_prepared_before_it_is_counted():
    counts = tallygram.count(["Red fox. Red hen."], 2, split_sentences=True, alphabet=list("redfoxhn"))
    assert (counts[0].ngram, counts[0].count) == ("<s> red", 2)
