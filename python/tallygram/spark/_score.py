"""Adds a model's results to a data frame."""

import copy
import functools
import os
import weakref
from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow as pa
from pyspark.sql import DataFrame, types

from tallygram._classifier import Classifier
from tallygram._files import Handle
from tallygram._inputs import Path
from tallygram._language_model import LanguageModel
from tallygram._load import load, wrapped
from tallygram.spark._batches import Shipped, column, fresh_path, strings, with_files_shipped

Model = Classifier | LanguageModel
LABEL_TYPES = {
    "U": types.StringType(),
    "i": types.LongType(),
    "f": types.DoubleType(),
    "b": types.BooleanType(),
}
#: For each Spark context, the models that it has sent, by the identity of their native objects.
SENT: "weakref.WeakKeyDictionary[Any, dict[int, tuple[Any, Shipped, dict[str, Any]]]]" = (
    weakref.WeakKeyDictionary()
)


def ship(df: DataFrame, handle: Handle) -> tuple[Shipped, dict[str, Any]]:
    sent = SENT.setdefault(df.sparkSession.sparkContext, {})
    if id(handle.native) not in sent:
        path = fresh_path()
        keywords = with_files_shipped(df, handle.write(path))
        sent[id(handle.native)] = handle.native, Shipped(df, path), keywords
    return sent[id(handle.native)][1:]


@functools.cache
def opened(path: str, keywords: tuple[tuple[str, Any], ...]) -> Model:
    """Each worker process maps a model once."""
    return wrapped(Handle.open(path, dict(keywords)))


def fields(model: Model) -> dict[str, types.DataType]:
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


def predictions(model: Classifier, batch: Any, text: str) -> list[Any]:
    rows, columns = strings(batch[text]), model._facts["columns"]
    further = [
        name
        for name in batch.schema.names
        if name.lower() in columns.get("categories", []) + columns.get("numbers", [])
    ]
    if further:
        rows = pa.table({text: rows} | {name: batch[name] for name in further})
    counts, places, probabilities = model._chosen(rows)
    if model._facts["multi_label"]:
        offsets = pa.array(np.r_[0, counts.cumsum()], pa.int32())
        return [
            pa.ListArray.from_arrays(offsets, pa.array(own))
            for own in (model.classes_[places], probabilities)
        ]
    picks = pa.array(counts.cumsum() - 1, mask=counts == 0)
    return [pa.array(own).take(picks) for own in (model.classes_[places], probabilities)]


def score(df: DataFrame, model: Model | Path, text: str = "text") -> DataFrame:
    """`df` with the columns that `tallygram predict -o` or `tallygram lm score -o` would add.

    `model` is a fitted classifier, a language model, or the driver's path of either.
    """
    own: Model = load(model) if isinstance(model, str | os.PathLike) else model
    if isinstance(own, Classifier):
        own._fitted()
    text, schema = column(df, text), types.StructType(list(df.schema.fields))
    for name, kind in fields(own).items():
        taken = {other.lower() for other in schema.names}
        schema.add(
            next(
                free
                for free in [name, *(f"{name}_{n}" for n in range(2, len(taken) + 3))]
                if free not in taken
            ),
            kind,
        )
    (file, keywords), names = ship(df, own._handle), schema.names
    least = getattr(own, "min_probability", None)

    def add_results(batches: Iterator[Any]) -> Iterator[Any]:
        paths = (
            (name, os.fspath(value) if isinstance(value, Shipped) else value)
            for name, value in keywords.items()
        )
        model = opened(os.fspath(file), tuple(paths))
        if isinstance(model, Classifier):
            model = copy.copy(model).set_params(text=text, min_probability=least, threads=1)
        for batch in batches:
            if isinstance(model, Classifier):
                results = predictions(model, batch, text)
            else:
                log10, tokens, oovs, perplexity = model._figures(strings(batch[text]), False, 1).T
                results = [log10, tokens.astype(np.int64), oovs.astype(np.int64), perplexity]
            yield pa.RecordBatch.from_arrays([*batch.columns, *results], names)

    return df.mapInArrow(add_results, schema)
