"""Trains a count-based classifier on a data frame."""

import pickle
import warnings
from collections.abc import Iterator
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
from pyspark.sql import DataFrame

from tallygram import _inputs, _native
from tallygram._classifier import Classifier
from tallygram.errors import DataError, SettingError, TallygramWarning
from tallygram.spark._batches import gathered, selected, strings
from tallygram.spark._shipping import with_files_shipped

#: How many rounds of merging there are, so that the driver gets only a few models.
MERGE_DEPTH = 3


def train_partition(batches: Iterator[Any], keywords: dict[str, Any], is_weighted: bool) -> Iterator[Any]:
    """A partition as one pickled model, or none if it has nothing to learn from."""
    classifier = Classifier(**keywords)
    for table in gathered(batches):
        learn_table(classifier, table, is_weighted)
    if classifier.__sklearn_is_fitted__():
        yield pa.RecordBatch.from_pydict({"model": [pickle.dumps(classifier)]})


def learn_table(classifier: Classifier, table: Any, is_weighted: bool) -> None:
    """The table's columns are the text, the label, any weight, and the rest."""
    table = table.set_column(0, table.column_names[0], strings(table[0]))
    table = table.filter(pc.is_valid(table[1]))
    if table.num_rows == 0:
        return
    labels = table[1]
    weights = table[2] if is_weighted else None
    features = table.drop_columns(table.column_names[1 : 3 if is_weighted else 2])
    with warnings.catch_warnings():
        # A part of the data may well have only one label.
        warnings.simplefilter("ignore", TallygramWarning)
        try:
            classifier.partial_fit(features, labels, sample_weight=weights)
        except DataError as error:
            if "no row with both a text and a label" not in str(error):
                raise


def merge_pickles(first: bytes | None, second: bytes | None) -> bytes | None:
    if first is None or second is None:
        return first or second
    return pickle.dumps(Classifier.merge([pickle.loads(first), pickle.loads(second)]))


def try_settings(keywords: dict[str, Any]) -> None:
    """Finds a mistaken setting on the driver, which every task would otherwise find in turn."""
    for_texts = {name: value for name, value in keywords.items() if name not in ("category", "number")}
    Classifier(**for_texts).fit(["a", "b"], ["a", "b"])


def train_classifier(
    df: DataFrame,
    text: str = "text",
    label: str = "label",
    *,
    method: str = "multinomial",
    weight: str | None = None,
    **keywords: Any,
) -> Classifier:
    """The very model that `Classifier(method, **keywords).fit` gives on all rows of `df`.

    Each partition is counted where it lies, and Spark adds the counts in a tree. Rows without a text or
    a label are passed over.
    """
    result = Classifier(method, **keywords)
    # A dictionary's words may be an iterator, which only one reader can have.
    without_words = Classifier(method, **keywords).set_params(dictionary=None)
    if not _native.can_merge(without_words._keywords()):
        raise SettingError(
            "on Spark, a classifier must be count-based, and not calibrated, trimmed or resampled"
        )
    names = [text, label, weight] if weight else [text, label]
    categories = _inputs.names(keywords.get("category")) or []
    numbers = _inputs.names(keywords.get("number")) or []
    rows = selected(df, names + list(dict.fromkeys(categories + numbers)))
    task_keywords: dict[str, Any] = with_files_shipped(df, keywords) | {
        "method": method,
        "text": rows.columns[0],
        "allow_unique_labels": True,
        "threads": 1,
    }
    try_settings(task_keywords)

    is_weighted = weight is not None
    parts = rows.mapInArrow(
        lambda batches: train_partition(batches, task_keywords, is_weighted), "model binary"
    )
    pickles = parts.rdd.map(lambda row: bytes(row[0]))
    total: bytes | None = pickles.treeAggregate(None, merge_pickles, merge_pickles, depth=MERGE_DEPTH)
    if total is None:
        raise DataError("the frame has no row with both a text and a label to train on")
    merged = pickle.loads(total)
    return result._adopt(merged._handle, merged._typing)
