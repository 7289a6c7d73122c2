"""The classifier, as a scikit-learn estimator."""

import json
import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tallygram import _inputs, _native
from tallygram._estimator import Estimator
from tallygram._files import Handle
from tallygram._frames import as_table
from tallygram._inputs import Path, Source, Texts
from tallygram._labels import Targets, Typing
from tallygram._results import ClassScore, Explanation, Share
from tallygram.errors import DataError, NotFittedError, SettingError

Names = str | Iterable[str] | None
Lengths = int | str | tuple[int, int] | None


class Classifier(Estimator):
    """A text classifier. The keywords are the flags of `tallygram train`, and none is needed.

    >>> texts = ["Chinese Beijing Chinese", "Chinese Chinese Shanghai", "Chinese Macao"]
    >>> texts += ["Tokyo Japan Chinese"]
    >>> classifier = Classifier(method="multinomial").fit(texts, [1, 1, 1, 0])
    >>> classifier.classes_.tolist()
    [0, 1]
    >>> classifier.predict_proba(["Chinese Chinese Chinese Tokyo Japan"]).round(2).tolist()
    [[0.31, 0.69]]

    Texts may be any iterable, array or series of strings, or a `pathlib.Path`. With `text`, `category`
    or `number`, which name columns, they may be a data frame. `min_probability` makes `predict` give
    `None` below it. `threads` is all cores by default.
    """

    classes_: NDArray[Any]

    def __init__(
        self,
        method: str = "auto",
        *,
        alpha: float = 1.0,
        ngrams: Lengths = None,
        char_ngrams: Lengths = None,
        binary: bool = False,
        prior: str = "empirical",
        one_vs_rest: bool = False,
        multi_label: bool = False,
        at_least_one: bool | None = None,
        balance: str = "none",
        feature: Names = None,
        dictionary: Mapping[str, Path | Iterable[str]] | None = None,
        calibrate: bool = False,
        max_size: int | str | None = None,
        order: int = 5,
        smoothing: str = "kneser-ney",
        no_boundaries: bool = False,
        tokenizer: Path = "words",
        case: str = "lower",
        normalize: str | None = None,
        text: Names = None,
        label: str | None = None,
        label_separator: str | None = None,
        weight: str | None = None,
        category: Names = None,
        number: Names = None,
        allow_unique_labels: bool = False,
        min_probability: float | None = None,
        seed: int = 0,
        threads: int | None = None,
    ) -> None:
        given = locals()
        vars(self).update({name: given[name] for name in Classifier._defaults()})

    def _keywords(self) -> dict[str, Any]:
        own = {name: getattr(self, name) for name in Classifier._defaults()}
        return own | {
            "ngrams": _inputs.lengths("ngrams", own["ngrams"]),
            "char_ngrams": _inputs.lengths("char_ngrams", own["char_ngrams"]),
            "feature": _inputs.names(own["feature"]),
            "dictionary": [(name, _inputs.words(words)) for name, words in (own["dictionary"] or {}).items()],
            "boundaries": not own["no_boundaries"],
            "text": _inputs.names(own["text"]),
            "categories": _inputs.names(own["category"]),
            "numbers": _inputs.names(own["number"]),
        }

    @classmethod
    def _of(cls, handle: Handle) -> "Classifier":
        """The estimator of a finished model, with the settings that would train it again."""
        facts = json.loads(handle.native.facts())
        stored, columns = facts["settings"] | facts["preparation"], facts["columns"]
        settings: dict[str, Any] = {
            name: tuple(value) if isinstance(value, list) else value
            for name, value in stored.items()
            if name in cls._defaults()
        }
        settings |= {
            "multi_label": facts["multi_label"],
            "no_boundaries": not stored.get("boundaries", True),
            "feature": [name for name in ("urls", "emails") if stored.get(name)] or None,
            "category": columns.get("categories"),
            "number": columns.get("numbers"),
        }
        return cls(**settings)._adopt(handle)

    def _adopt(self, handle: Handle, typing: Typing | None = None) -> "Classifier":
        facts = json.loads(handle.native.facts())
        stored = Typing.of_remark(facts["remark"])
        if typing is not None:
            typing.unseen = sorted(set(typing.unseen) - set(facts["labels"]))
            if typing != stored:
                handle = Handle(handle.native.with_remark(typing.remark()))
        self._handle, self._facts, self._typing = handle, facts, typing or stored
        self.classes_, self._places = self._typing.classes(facts["labels"])
        return self

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "classes_")

    def _fitted(self) -> _native.Classifier:
        if not self.__sklearn_is_fitted__():
            raise NotFittedError("this classifier has not been trained; call fit, or use tallygram.load")
        native: _native.Classifier = self._handle.native
        return native

    @contextmanager
    def _rows(self, X: Texts, keywords: dict[str, Any], added: dict[str, list[Any]]) -> Iterator[Source]:
        """`X` as the native module takes it. A wider frame becomes a file, with the `added` columns."""
        frame: Any = X
        if not _inputs.is_frame(frame) or frame.shape[1] == 1:
            yield _inputs.source(X)
            return
        keywords["text"] = keywords["text"] or (
            self._facts["columns"]["text"] if self.__sklearn_is_fitted__() else ["text"]
        )
        others = [
            *(keywords["categories"] or ()),
            *(keywords["numbers"] or ()),
            *filter(None, [keywords["weight"]]),
        ]
        with as_table(frame, keywords["text"], others, added) as path:
            keywords |= {name: f"({name})" for name in added}
            added.clear()
            yield path

    def _learn(
        self, learn: Any, X: Texts, y: Any, sample_weight: Any, classes: Any
    ) -> tuple[Handle, Typing | None]:
        keywords, added, typing = self._keywords(), {}, None
        if y is not None:
            targets = Targets.of(y)
            declared = set() if classes is None else Targets.of(classes).distinct()
            added["label"], typing = (
                targets.names(),
                Typing.of(targets.distinct() | declared, targets.width > 0),
            )
            if isinstance(X, os.PathLike):
                X = _native.read_texts(X, {"text": keywords["text"]})
        elif not isinstance(X, os.PathLike) or sample_weight is not None:
            raise DataError("give the labels as y, unless X is the pathlib.Path of a labelled file")
        if sample_weight is not None:
            added["weight"] = [float(weight) for weight in _inputs.listed(sample_weight)]
        with self._rows(X, keywords, added) as source:
            if added and (keywords["categories"] or keywords["numbers"] or keywords["weight"]):
                raise SettingError(
                    "category, number and weight name columns, so X must be a data frame or a file"
                )
            return Handle(learn(source, added.get("label"), added.get("weight"), keywords)), typing

    def fit(self, X: Texts, y: Any = None, sample_weight: Any = None) -> "Classifier":
        """Learns from texts and their labels: one each, a list each, or an indicator matrix.

        Without `y`, `X` is the `pathlib.Path` of a table or folder that has the labels too.
        """
        return self._adopt(*self._learn(_native.Classifier.train, X, y, sample_weight, None))

    def partial_fit(
        self, X: Texts, y: Any = None, classes: Any = None, sample_weight: Any = None
    ) -> "Classifier":
        """Learns more rows, exactly as if all had been given at once. It needs a count-based method."""
        if not self.__sklearn_is_fitted__():
            if self.get_params()["method"] in ("auto", "svm"):
                raise SettingError("partial_fit needs a count-based method, such as method='multinomial'")
            return self._adopt(*self._learn(_native.Classifier.train, X, y, sample_weight, classes))
        handle, typing = self._learn(self._fitted().with_rows, X, y, sample_weight, classes)
        return self._adopt(handle, self._typing.joined(typing or self._typing))

    @classmethod
    def merge(cls, classifiers: Iterable["Classifier"]) -> "Classifier":
        """The count-based classifier that training on all their rows gives."""
        parts = list(classifiers)
        handle = Handle(_native.Classifier.merge([part._fitted() for part in parts]))
        typing = parts[0]._typing
        for part in parts:
            typing = typing.joined(part._typing)
        return cls(**parts[0].get_params())._adopt(handle, typing)

    def _chosen(
        self, X: Texts, top: int = 0
    ) -> tuple[NDArray[np.int64], NDArray[np.intp], NDArray[np.float64]]:
        """Each row's number of labels, and all rows' labels, as places in `classes_`, and probabilities."""
        native, keywords = self._fitted(), self._keywords()
        with self._rows(X, keywords, {}) as source:
            counts, labels, probabilities = native.predict(source, top, keywords)
        return (
            np.frombuffer(counts, np.int64),
            self._places[np.frombuffer(labels, np.int64)],
            np.frombuffer(probabilities),
        )

    def _matrix(self, counts: NDArray[np.int64], places: NDArray[np.intp], values: Any) -> NDArray[Any]:
        matrix = np.zeros((len(counts), len(self.classes_)), np.asarray(values).dtype)
        matrix[np.repeat(np.arange(len(counts)), counts), places] = values
        return matrix

    def predict(self, X: Texts) -> Any:
        """An array with each text's label. Multi-label targets come back in the form that they had."""
        counts, places, _ = self._chosen(X)
        if self._typing.is_indicator:
            return self._matrix(counts, places, 1)
        labels = self.classes_[places]
        if self._facts["multi_label"]:
            return [row.tolist() for row in np.split(labels, counts.cumsum())[:-1]]
        if self.get_params()["min_probability"] is None:
            return labels
        answers = np.full(len(counts), None)
        answers[counts > 0] = labels
        return answers

    def predict_proba(self, X: Texts) -> NDArray[np.float64]:
        """A row for each text, and a column for each of `classes_`."""
        self._fitted()
        return self._matrix(*self._chosen(X, top=len(self._places)))

    def predict_log_proba(self, X: Texts) -> NDArray[np.float64]:
        """The natural logarithm of `predict_proba`."""
        with np.errstate(divide="ignore"):
            return np.log(self.predict_proba(X))

    def score(self, X: Texts, y: Any, sample_weight: Any = None) -> float:
        """The accuracy; for multi-label targets, the share of rows whose whole set is right."""
        counts, places, _ = self._chosen(X)
        targets, predicted = Targets.of(y), np.split(self.classes_[places], counts.cumsum())[:-1]
        if len(targets.rows) != len(counts):
            raise DataError(f"there are {len(counts)} texts and {len(targets.rows)} labels")
        truth = (set(row) if targets.is_multi else {row} for row in targets.rows)
        right = [own == set(labels.tolist()) for own, labels in zip(truth, predicted, strict=True)]
        return float(np.average(right, weights=sample_weight))

    def explain(self, text: str, top: int = 2, columns: Mapping[str, object] | None = None) -> Explanation:
        """What the likeliest labels' scores are made of. `columns` has any categories and numbers."""
        cells = [(name, str(value)) for name, value in (columns or {}).items()]
        found = json.loads(self._fitted().explain(text, top, cells))["classes"]
        labels = dict(zip(self._facts["labels"], self.classes_[self._places].tolist(), strict=True))
        fields = ("feature", "occurrences", "share", "count", "total")
        return Explanation(
            [
                ClassScore(
                    labels[own["label"]],
                    own["probability"],
                    own["score"],
                    own["prior"],
                    [Share(*map(part.get, fields)) for part in own["features"]],
                )
                for own in found
            ]
        )

    def save(self, path: Path) -> None:
        """Writes the model, whole or not at all, for `tallygram.load` and for the command."""
        self._fitted().save(path)
