"""The loading and predicting of fastText's Python API, with its labels and its numbers."""

import json
import os
import sys
from typing import Any, NoReturn

import numpy as np
from numpy.typing import NDArray

from tallygram import _native
from tallygram._files import Handle
from tallygram.compat._missing import refuse
from tallygram.errors import DataError, FileError

__all__ = ["FastText", "load_model", "train_supervised", "train_unsupervised"]

#: Pipelines reach the class as `fasttext.FastText._FastText`.
FastText = sys.modules[__name__]
#: fastText adds this to each probability, and compares the threshold with what there was before.
OFFSET = 1e-5
#: A little less is added to a threshold, so that rounding cannot drop a label that is just at it.
THRESHOLD_OFFSET = OFFSET * (1 - 1e-9)
#: What to use for whatever is missing here.
INSTEAD = "Classifier, which trains, and tallygram.load"


class _FastText:
    """A supervised fastText model, or one of tallygram's own classifiers."""

    def __init__(self, model_path: str | os.PathLike[str]) -> None:
        try:
            self._handle = Handle.open(model_path, {"imitate_fasttext": True})
        except FileError as error:
            raise DataError(str(error)) from None  # fastText raises a ValueError.
        if not isinstance(self._handle.native, _native.Classifier):
            raise DataError(f"{model_path} is a language model, not a classifier")
        facts = json.loads(self._handle.native.facts())
        # The labels of fastText's own files have their prefix already.
        is_native = self._handle.foreign_keywords is None
        prefix = "__label__" if is_native else ""
        self._offset = 0.0 if is_native else THRESHOLD_OFFSET
        self.labels: list[str] = [prefix + label for label in facts["labels"]]
        self._counts = facts["label_rows"]

    @property
    def f(self) -> "Binding":
        return Binding(self)

    def get_labels(self, include_freq: bool = False, on_unicode_error: str = "strict") -> Any:
        """The labels, the commonest first, and with `include_freq` their counts too."""
        return (self.labels, np.array(self._counts)) if include_freq else self.labels

    def _predict(self, text: str, k: int, threshold: float) -> tuple[list[str], list[float]]:
        if "\n" in text:
            raise DataError("predict takes one line at a time; replace line breaks by spaces")
        return self._predict_line(text, k, threshold, has_line_end=True)

    def _predict_line(
        self, text: str, k: int, threshold: float, has_line_end: bool
    ) -> tuple[list[str], list[float]]:
        if k < 1 and k != -1:
            raise DataError("k must be 1 or more, or -1 for all labels")
        top = len(self.labels) if k == -1 else k
        least = threshold + self._offset
        places, probabilities = self._handle.native.predict_one(text, top, least, has_line_end)
        return [self.labels[place] for place in places], probabilities

    def predict(
        self,
        text: str | list[str],
        k: int = 1,
        threshold: float = 0.0,
        on_unicode_error: str = "strict",
    ) -> tuple[Any, Any]:
        """The `k` likeliest labels and an array of their probabilities; for a list, a list of each."""
        if isinstance(text, str):
            labels, probabilities = self._predict(text, k, threshold)
            return tuple(labels), np.array(probabilities)
        label_lists = []
        arrays: list[NDArray[np.float32]] = []
        for line in text:
            labels, probabilities = self._predict(line, k, threshold)
            label_lists.append(labels)
            arrays.append(np.array(probabilities, np.float32))
        return label_lists, arrays

    def __getattr__(self, name: str) -> Any:
        refuse("fasttext", name, INSTEAD)


class Binding:
    """`model.f`, fastText's lower level, which scripts call since its `predict` fails with NumPy 2."""

    def __init__(self, model: _FastText) -> None:
        self._model = model

    def predict(
        self, text: str, k: int, threshold: float, on_unicode_error: str = "strict"
    ) -> list[tuple[float, str]]:
        """Probabilities and labels for the first line. Its end counts as a word, if the text has one."""
        line, end, _ = text.partition("\n")
        # Our own classifiers know nothing of line ends.
        has_line_end = bool(end) or self._model._offset == 0
        labels, probabilities = self._model._predict_line(line, k, threshold, has_line_end)
        return list(zip(probabilities, labels, strict=True))

    def __getattr__(self, name: str) -> Any:
        refuse("fasttext", name, INSTEAD)


def train_supervised(*_: object, **__: object) -> NoReturn:
    """It only raises an error, and is here for programs that import it without calling it."""
    refuse("fasttext", "train_supervised", INSTEAD)


def train_unsupervised(*_: object, **__: object) -> NoReturn:
    """Likewise."""
    refuse("fasttext", "train_unsupervised", INSTEAD)


def load_model(path: str | os.PathLike[str]) -> _FastText:
    """Opens a `.bin` or `.ftz` file."""
    return _FastText(path)


def eprint(*_: object, **__: object) -> None:
    """Scripts replace this to silence fastText, and here there is nothing to silence."""


def __getattr__(name: str) -> Any:
    refuse("fasttext", name, INSTEAD)
