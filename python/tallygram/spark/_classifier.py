"""Trains a count-based classifier on a data frame."""

import pickle
import warnings
from collections.abc import Iterator
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
from pyspark.sql import DataFrame

from tallygram import _inputs
from tallygram._classifier import Classifier
from tallygram.errors import DataError, SettingError, TallygramWarning
from tallygram.spark._batches import gathered, selected, strings, with_files_shipped


def count(batches: Iterator[Any], keywords: dict[str, Any], is_weighted: bool) -> Iterator[Any]:
    """A partition as one pickled model. Its columns are the text, the label, any weight, and the rest."""
    part = Classifier(**keywords)
    for table in gathered(batches):
        table = table.set_column(0, table.column_names[0], strings(table[0])).filter(pc.is_valid(table[1]))
        further = table.drop_columns(table.column_names[1 : 2 + is_weighted])
        if table.num_rows > 0:
            with warnings.catch_warnings():
                # A part of the data may well have only one label.
                warnings.simplefilter("ignore", TallygramWarning)
                try:
                    part.partial_fit(further, table[1], sample_weight=table[2] if is_weighted else None)
                except DataError as error:
                    if "no row with both a text and a label" not in str(error):
                        raise
    if part.__sklearn_is_fitted__():
        yield pa.RecordBatch.from_pydict({"model": [pickle.dumps(part)]})


def add(first: bytes | None, second: bytes | None) -> bytes | None:
    if first is None or second is None:
        return first or second
    return pickle.dumps(Classifier.merge([pickle.loads(first), pickle.loads(second)]))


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
    is_resampled = keywords.get("balance") in ("undersample", "oversample")
    if method in ("auto", "svm") or keywords.get("calibrate") or keywords.get("max_size") or is_resampled:
        raise SettingError(
            "on Spark, a classifier must be count-based, and not calibrated, trimmed or resampled"
        )
    further = [name for kind in ("category", "number") for name in _inputs.names(keywords.get(kind)) or ()]
    rows = selected(df, [text, label, *filter(None, [weight]), *dict.fromkeys(further)])
    own: dict[str, Any] = with_files_shipped(df, keywords) | {
        "method": method,
        "text": rows.columns[0],
        "allow_unique_labels": True,
        "threads": 1,
    }
    # A mistaken setting is found here, and not by every task in turn.
    trial = {name: value for name, value in own.items() if name not in ("category", "number")}
    Classifier(**trial).fit(["a", "b"], ["a", "b"])
    parts = rows.mapInArrow(lambda batches: count(batches, own, weight is not None), "model binary")
    total: bytes | None = parts.rdd.map(lambda row: bytes(row[0])).treeAggregate(None, add, add, depth=3)
    if total is None:
        raise DataError("the frame has no row with both a text and a label to train on")
    merged = pickle.loads(total)
    return result._adopt(merged._handle, merged._typing)
