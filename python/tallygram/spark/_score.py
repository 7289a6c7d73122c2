"""Adds a model's results to a data frame."""

import copy
import functools
import os
import warnings
import weakref
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from pyspark.sql import DataFrame, types

from tallygram import _inputs
from tallygram._classifier import Classifier
from tallygram._files import Handle
from tallygram._index import Index
from tallygram._inputs import Path
from tallygram._language_model import LanguageModel
from tallygram._load import load, wrapped
from tallygram.errors import DataError, TallygramWarning
from tallygram.spark._batches import joined
from tallygram.spark._columns import Place, column_at, find, numbered, require
from tallygram.spark._shipping import Shipped, fresh_path, owner, with_files_shipped

Model = Classifier | LanguageModel
#: What the joined texts are called beside a classifier's other columns, one of which may be `text`.
TEXT_COLUMN = "(text)"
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


#: For each Spark context, the models that it was given as paths, by the path and its keywords.
LOADED: "weakref.WeakKeyDictionary[Any, dict[Any, Model]]" = weakref.WeakKeyDictionary()


def load_once(df: DataFrame, path: Path, keywords: dict[str, Any]) -> Model:
    """The same model for as long as its file stays the same, so that it is also shipped once."""
    loaded = LOADED.setdefault(owner(df), {})
    key = (os.path.abspath(path), frozenset(keywords.items()))
    origin = loaded[key]._handle.origin if key in loaded else None
    if origin is None or not origin.is_unchanged():
        loaded[key] = load(path, **keywords)
    return loaded[key]


def ship(df: DataFrame, handle: Handle) -> ShippedModel:
    sent = SENT.setdefault(owner(df), {})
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


def text_places(df: DataFrame, model: Model, text: list[str] | None) -> dict[str, Place]:
    """The columns that the user names, or else those that the model was trained on, or else `text`."""
    if not text:
        trained_on: list[str] = model._facts["columns"]["text"] if isinstance(model, Classifier) else []
        # With only some of its columns there, a model would silently go by a part of the text.
        has_any = any(find(df.schema, name) for name in trained_on)
        text = trained_on if has_any else ["text"]
    return {name: require(df, name, "text") for name in text}


def further_places(df: DataFrame, model: Model) -> dict[str, Place]:
    """The categories and numbers of a classifier's that the frame has."""
    trained_on = model._facts["columns"] if isinstance(model, Classifier) else {}
    places = {}
    for name in trained_on.get("categories", []) + trained_on.get("numbers", []):
        if place := find(df.schema, name):
            places[name] = place
        else:
            problem = f"the model also uses the column {name!r}, which is not here; going by the rest"
            warnings.warn(problem, TallygramWarning, stacklevel=3)
    return places


def score_columns(model: LanguageModel, texts: Any) -> list[Any]:
    figures = model._figures(texts, no_boundaries=False, threads=1)
    log10_probability, tokens, oovs, perplexity = figures.T
    return [log10_probability, tokens.astype(np.int64), oovs.astype(np.int64), perplexity]


def prediction_columns(model: Classifier, texts: Any, further: dict[str, Any]) -> list[Any]:
    rows = pa.table({TEXT_COLUMN: texts} | further) if further else texts
    predictions = model._predict(rows, text=TEXT_COLUMN)
    flat_columns = [pa.array(model.classes_[predictions.places]), pa.array(predictions.probabilities)]
    ends = predictions.counts.cumsum()
    if model._facts["multi_label"]:
        offsets = pa.array(np.r_[0, ends], pa.int32())
        return [pa.ListArray.from_arrays(offsets, values) for values in flat_columns]
    # A row without a label gets nulls.
    positions = pa.array(ends - 1, mask=predictions.counts == 0)
    return [values.take(positions) for values in flat_columns]


def score(
    df: DataFrame, model: Model | Path, text: str | Iterable[str] | None = None, **keywords: Any
) -> DataFrame:
    """`df` with the columns that `tallygram predict -o` or `tallygram lm score -o` would add.

    `model` is a fitted classifier, a language model, or the driver's path of either, for which `keywords`
    are those of `tallygram.load`. `text` is by default what a classifier was trained on, or else `"text"`.
    """
    if isinstance(model, str | os.PathLike):
        model = load_once(df, model, keywords)
    elif keywords:
        raise TypeError(f"{min(keywords)}= is for a model that is given as a path")
    if isinstance(model, Index):
        raise DataError("this is an index, not a classifier or a language model")
    if isinstance(model, Classifier):
        model._fitted()
    texts = text_places(df, model, _inputs.names(text))
    further = further_places(df, model)
    schema = result_schema(df, model)
    plain_names = [f"c{index}" for index in range(len(schema))]
    # Spark pickles what `add_results` refers to, which therefore must not be the model itself.
    shipped = ship(df, model._handle)
    min_probability = getattr(model, "min_probability", None)

    def add_results(batches: Iterator[Any]) -> Iterator[Any]:
        local = shipped.open()
        if isinstance(local, Classifier):
            local = copy.copy(local).set_params(min_probability=min_probability, threads=1)
        for batch in batches:
            whole_texts = joined([column_at(batch, place) for place in texts.values()])
            if isinstance(local, Classifier):
                cells = {name: column_at(batch, place) for name, place in further.items()}
                results = prediction_columns(local, whole_texts, cells)
            else:
                results = score_columns(local, whole_texts)
            yield pa.RecordBatch.from_arrays([*batch.columns, *results], plain_names)

    return numbered(df).mapInArrow(add_results, renamed(schema, plain_names)).toDF(*schema.names)


def renamed(schema: types.StructType, names: list[str]) -> types.StructType:
    fields = []
    for field, name in zip(schema.fields, names, strict=True):
        fields.append(types.StructField(name, field.dataType, field.nullable, field.metadata))
    return types.StructType(fields)
