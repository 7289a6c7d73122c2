"""Adds a model's results to a data frame."""

import copy
import functools
import os
import weakref
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from pyspark.sql import DataFrame, types

from tallygram._classifier import Classifier
from tallygram._files import Handle
from tallygram._inputs import Path
from tallygram._language_model import LanguageModel
from tallygram._load import load, wrapped
from tallygram.spark._batches import column, strings
from tallygram.spark._shipping import Shipped, fresh_path, with_files_shipped

Model = Classifier | LanguageModel
#: By the kind of NumPy's type.
LABEL_TYPES = {
    "U": types.StringType(),
    "i": types.LongType(),
    "f": types.DoubleType(),
    "b": types.BooleanType(),
}


class ShippedModel(NamedTuple):
    file: Shipped
    #: Those that open the file.
    keywords: dict[str, Any]

    def open(self) -> Model:
        local_keywords = []
        for name, value in self.keywords.items():
            local_keywords.append((name, os.fspath(value) if isinstance(value, Shipped) else value))
        return open_once(os.fspath(self.file), tuple(local_keywords))


@functools.cache
def open_once(path: str, keywords: tuple[tuple[str, Any], ...]) -> Model:
    """Each worker process maps a model once."""
    return wrapped(Handle.open(path, dict(keywords)))


#: For each Spark context, the models that it has sent, by their native objects.
SENT: "weakref.WeakKeyDictionary[Any, dict[Any, ShippedModel]]" = weakref.WeakKeyDictionary()


def ship(df: DataFrame, handle: Handle) -> ShippedModel:
    sent = SENT.setdefault(df.sparkSession.sparkContext, {})
    if handle.native not in sent:
        path = fresh_path()
        keywords = with_files_shipped(df, handle.write(path))
        sent[handle.native] = ShippedModel(Shipped(df, path), keywords)
    return sent[handle.native]


def result_types(model: Model) -> dict[str, types.DataType]:
    if isinstance(model, LanguageModel):
        return {
            "log10_probability": types.DoubleType(),
            "tokens": types.LongType(),
            "oovs": types.LongType(),
            "perplexity": types.DoubleType(),
        }
    label = LABEL_TYPES[model.classes_.dtype.kind]
    if model._facts["multi_label"]:
        return {
            "predicted_labels": types.ArrayType(label),
            "predicted_probabilities": types.ArrayType(types.DoubleType()),
        }
    return {"predicted_label": label, "predicted_probability": types.DoubleType()}


def result_schema(df: DataFrame, model: Model) -> types.StructType:
    """The frame's columns and then the results. One whose name is taken gets a number."""
    schema = types.StructType(list(df.schema.fields))
    for name, result_type in result_types(model).items():
        taken = {other.lower() for other in schema.names}
        free_name = name
        number = 1
        while free_name in taken:
            number += 1
            free_name = f"{name}_{number}"
        schema.add(free_name, result_type)
    return schema


def score_columns(model: LanguageModel, batch: Any, text: str) -> list[Any]:
    figures = model._figures(strings(batch[text]), no_boundaries=False, threads=1)
    log10_probability, tokens, oovs, perplexity = figures.T
    return [log10_probability, tokens.astype(np.int64), oovs.astype(np.int64), perplexity]


def prediction_columns(model: Classifier, batch: Any, text: str) -> list[Any]:
    rows = strings(batch[text])
    trained_on = model._facts["columns"]
    used_names = trained_on.get("categories", []) + trained_on.get("numbers", [])
    further = {name: batch[name] for name in batch.schema.names if name.lower() in used_names}
    if further:
        rows = pa.table({text: rows} | further)

    predictions = model._predict(rows)
    flat_columns = [pa.array(model.classes_[predictions.places]), pa.array(predictions.probabilities)]
    ends = predictions.counts.cumsum()
    if model._facts["multi_label"]:
        offsets = pa.array(np.r_[0, ends], pa.int32())
        return [pa.ListArray.from_arrays(offsets, values) for values in flat_columns]
    # A row without a label gets nulls.
    positions = pa.array(ends - 1, mask=predictions.counts == 0)
    return [values.take(positions) for values in flat_columns]


def score(df: DataFrame, model: Model | Path, text: str = "text") -> DataFrame:
    """`df` with the columns that `tallygram predict -o` or `tallygram lm score -o` would add.

    `model` is a fitted classifier, a language model, or the driver's path of either.
    """
    loaded: Model = load(model) if isinstance(model, str | os.PathLike) else model
    if isinstance(loaded, Classifier):
        loaded._fitted()
    text = column(df, text)
    schema = result_schema(df, loaded)
    # Spark pickles what `add_results` refers to, which therefore must not be the model itself.
    shipped = ship(df, loaded._handle)
    names = schema.names
    min_probability = getattr(loaded, "min_probability", None)

    def add_results(batches: Iterator[Any]) -> Iterator[Any]:
        model = shipped.open()
        if isinstance(model, Classifier):
            model = copy.copy(model).set_params(text=text, min_probability=min_probability, threads=1)
        for batch in batches:
            if isinstance(model, Classifier):
                results = prediction_columns(model, batch, text)
            else:
                results = score_columns(model, batch, text)
            yield pa.RecordBatch.from_arrays([*batch.columns, *results], names)

    return df.mapInArrow(add_results, schema)
