"""Trains a count-based classifier on a data frame."""

import math
import pickle
import warnings
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.compute as pc
from pyspark.sql import DataFrame

from tallygram import _inputs, _native
from tallygram._classifier import Classifier
from tallygram._targets import Targets
from tallygram.errors import DataError, NoDataError, SettingError, TallygramError, TallygramWarning
from tallygram.spark._batches import gathered, strings
from tallygram.spark._collecting import FAN_IN, merged_value
from tallygram.spark._columns import require, selected
from tallygram.spark._labels import indicator_marks, with_labels
from tallygram.spark._shipping import with_files_shipped


class Task(NamedTuple):
    """What an executor needs to learn from rows of the label, any weight, and then the `features`."""

    keywords: dict[str, Any]
    #: The names of the texts' columns, and then of the categories and numbers.
    features: list[str]
    weight: str | None
    #: Those of the labels, if they are an indicator matrix.
    marks: list[int] | None


def train_partition(batches: Iterator[Any], task: Task) -> Iterator[Any]:
    """A partition's pickled model, or its error, which the driver raises as it is. An empty one has none."""
    outcome: Classifier | TallygramError | None
    try:
        outcome = learn_partition(batches, task)
    except TallygramError as error:
        outcome = error
    if outcome is not None:
        yield pa.RecordBatch.from_pydict({"outcome": [pickle.dumps(outcome)]})


def learn_partition(batches: Iterator[Any], task: Task) -> Classifier | None:
    classifier = Classifier(**task.keywords)
    # Rows with an empty set of labels count too, but no model can start with them.
    waiting = []
    for table in gathered(batches):
        try:
            learn_table(classifier, table, task)
        except NoDataError:
            if has_empty_label_set(table, task):
                waiting.append(table)
    if not classifier.__sklearn_is_fitted__():
        if waiting:
            raise NoDataError("the frame has no row with both a text and a label to train on")
        return None
    for table in waiting:
        learn_table(classifier, table, task)
    return classifier


def has_empty_label_set(table: Any, task: Task) -> bool:
    return not all(targets_of(table, task).label_lists())


def targets_of(table: Any, task: Task) -> Targets:
    rows = _inputs.listed(table[0])
    if task.marks:
        return Targets.of_indicators(rows, task.marks, columns=range(len(rows[0])))
    return Targets.of_labels(rows)


def learn_table(classifier: Classifier, table: Any, task: Task) -> None:
    if table.num_rows == 0:
        return
    weights = table[1] if task.weight else None
    if weights is not None and pc.any(pc.is_null(weights, nan_is_null=True)).as_py():
        raise DataError(f"the column {task.weight!r} lacks a weight in some rows; drop or fill them")
    features = dict(zip(task.features, table.columns[-len(task.features) :], strict=True))
    for name in task.keywords["text"]:
        features[name] = strings(features[name])
    targets = targets_of(table, task)
    with warnings.catch_warnings():
        # A part of the data may well have only one label.
        warnings.simplefilter("ignore", TallygramWarning)
        classifier.partial_fit(pa.table(features), targets, sample_weight=weights)


def merge_outcomes(first: bytes, second: bytes) -> bytes:
    outcomes = [pickle.loads(first), pickle.loads(second)]
    for outcome in outcomes:
        if isinstance(outcome, TallygramError):
            return pickle.dumps(outcome)
    return pickle.dumps(Classifier.merge(outcomes))


def train_rows(rows: DataFrame, task: Task) -> Classifier:
    parts = rows.mapInArrow(lambda batches: train_partition(batches, task), "outcome binary")
    total, part_count = merged_value(parts, merge_outcomes)
    if total is None:
        raise DataError("the frame has no row with both a text and a label to train on")
    outcome: Classifier | TallygramError = pickle.loads(total)
    if isinstance(outcome, NoDataError) and part_count > 1:
        # A partition has only empty sets of labels, so its rows need company.
        return train_rows(rows.repartition(math.ceil(part_count / FAN_IN)), task)
    if isinstance(outcome, TallygramError):
        raise outcome
    return outcome


def try_settings(keywords: dict[str, Any]) -> None:
    """Finds a mistaken setting on the driver, which every task would otherwise find in turn."""
    for_texts = {name: value for name, value in keywords.items() if name not in ("category", "number")}
    Classifier(**for_texts).partial_fit(["a", "b"], ["a", "b"])


def check_none_label(trained: Classifier) -> None:
    """Any partition may lack the none-label or have no other, but not the whole frame."""
    name = trained._none_name()
    if name is None:
        return
    if trained._facts["none_label_rows"] == 0:
        raise DataError(f"no row has the label {name!r}, which none_label names")
    if name in trained._facts["labels"]:
        raise DataError("every row has the label that none_label names, so there is no class to learn")


def train_classifier(
    df: DataFrame,
    text: str | Iterable[str] = "text",
    label: str = "label",
    *,
    method: str = "multinomial",
    weight: str | None = None,
    **keywords: Any,
) -> Classifier:
    """The very model that `Classifier(method, **keywords).fit` gives on all rows of `df`.

    Each partition is counted where it lies, and Spark adds the counts in a tree. Rows without a text, or
    whose label is null or NaN, are passed over.
    """
    result = Classifier(method, **keywords)
    # A dictionary's words may be an iterator, which only one reader can have.
    without_words = Classifier(method, **keywords).set_params(dictionary=None)
    if not _native.can_merge(without_words._keywords()):
        raise SettingError(
            "on Spark, a classifier must be count-based, and not calibrated, trimmed or resampled"
        )
    texts = _inputs.names(text) or ["text"]
    keyword_of = dict.fromkeys(texts, "text")
    for keyword in ("category", "number"):
        for name in _inputs.names(keywords.get(keyword)) or []:
            keyword_of.setdefault(name, keyword)
    places = [require(df, label, "label")]
    if weight:
        places.append(require(df, weight, "weight"))
    places += [require(df, name, keyword) for name, keyword in keyword_of.items()]
    rows = selected(df, places)
    rows = with_labels(rows, rows.columns[0], label)

    task_keywords: dict[str, Any] = with_files_shipped(df, keywords) | {
        "method": method,
        "text": texts,
        "allow_unique_labels": True,
        "threads": 1,
    }
    try_settings(task_keywords)
    task = Task(task_keywords, list(keyword_of), weight, indicator_marks(rows, rows.columns[0]))
    trained = train_rows(rows, task)
    check_none_label(trained)
    return result._adopt(trained._handle, trained._typing)
