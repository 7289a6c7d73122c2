"""The classifier, as a scikit-learn estimator."""

import copy
import json
import os
import pathlib
from collections.abc import Callable, Iterable, Mapping
from itertools import groupby
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from tallygram import _inputs, _native, errors
from tallygram._estimator import Estimator
from tallygram._files import Handle
from tallygram._inputs import Path, Source, Texts, frames
from tallygram._inputs.reading import LabelledReading, Reading, checked, native_form
from tallygram._labels import USUAL_MARKS, Label, Typing, name_of, plain
from tallygram._predictions import Predictions, class_score, keep_best_highest
from tallygram._results import Evaluation, Explanation
from tallygram._targets import Targets
from tallygram.errors import DataError, SettingError

if TYPE_CHECKING:
    from typing_extensions import Unpack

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
    `None` below it, and is saved with the model. `threads` is all cores by default. `auto` and `svm` learn
    in batches from rows that do not fit within `memory`.

    The methods take the keywords that say how to read a file too, and those then hold for that call.
    """

    # Pickles hold the attributes, so these keep their names.
    classes_: NDArray[Any]
    _handle: Handle
    #: What the native model tells of itself.
    _facts: dict[str, Any]
    _typing: Typing
    #: The place in `classes_` of each of the native model's labels.
    _places: NDArray[np.intp]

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
        none_label: Label | None = None,
        balance: str = "none",
        feature: Names = None,
        dictionary: Mapping[str, Path | Iterable[str]] | None = None,
        use_label_names: bool = False,
        calibrate: bool = False,
        max_size: int | str | None = None,
        order: int = 5,
        smoothing: str = "kneser-ney",
        no_boundaries: bool = False,
        tokenizer: Path | None = None,
        case: str = "lower",
        normalize: str | None = None,
        text: Names = None,
        label: Names = None,
        label_separator: str | None = None,
        weight: str | None = None,
        category: Names = None,
        number: Names = None,
        format: str | None = None,
        separator: str | None = None,
        quote: str | None = None,
        header: bool | None = None,
        sheet: str | int | None = None,
        encoding: str | None = None,
        skip_bad_rows: bool = False,
        allow_unique_labels: bool = False,
        min_probability: float | None = None,
        seed: int = 0,
        threads: int | None = None,
        memory: int | str | None = None,
        temp_dir: Path | None = None,
    ) -> None:
        given = locals()
        vars(self).update({name: given[name] for name in Classifier._defaults()})

    def _keywords(self, **of_call: Any) -> dict[str, Any]:
        """The settings as the native module takes them. Those `of_call` come before the estimator's."""
        given = {name: getattr(self, name) for name in Classifier._defaults()} | of_call
        dictionaries = given["dictionary"] or {}
        none_label = given["none_label"]
        return native_form(given) | {
            "ngrams": _inputs.lengths("ngrams", given["ngrams"]),
            "char_ngrams": _inputs.lengths("char_ngrams", given["char_ngrams"]),
            "feature": _inputs.names(given["feature"]),
            "dictionary": [(name, _inputs.words(words)) for name, words in dictionaries.items()],
            "none_label": None if none_label is None else name_of(plain(none_label, 0)),
            "boundaries": not given["no_boundaries"],
            "categories": _inputs.names(given["category"]),
            "numbers": _inputs.names(given["number"]),
        }

    @classmethod
    def _of(cls, handle: Handle) -> "Classifier":
        """The estimator of a finished model, with the settings that would train it again."""
        facts = json.loads(handle.native.facts())
        stored = facts["settings"] | facts["preparation"]
        defaults = cls._defaults()
        settings: dict[str, Any] = {}
        for name, value in stored.items():
            if name in defaults:
                settings[name] = tuple(value) if isinstance(value, list) else value
        settings |= {
            "multi_label": facts["multi_label"],
            "min_probability": facts["min_probability"],
            "no_boundaries": not stored.get("boundaries", True),
            "feature": [name for name in ("urls", "emails") if stored.get(name)] or None,
            "category": facts["columns"].get("categories"),
            "number": facts["columns"].get("numbers"),
        }
        if "none_label" in stored:
            settings["none_label"] = Typing.of_remark(facts["remark"]).label_named(stored["none_label"])
        return cls(**settings)._adopt(handle)

    def _adopt(self, handle: Handle, typing: Typing | None = None) -> "Classifier":
        """Makes this the estimator of a model, which then remembers `typing` in place of its own."""
        facts = json.loads(handle.native.facts())
        stored_typing = Typing.of_remark(facts["remark"])
        if typing is None:
            typing = stored_typing
        else:
            typing.unseen = sorted(
                set(typing.unseen) - {*facts["labels"], facts["settings"].get("none_label")}
            )
            if typing != stored_typing:
                handle = Handle(handle.native.with_remark(typing.remark()))
        self._handle = handle
        self._facts = facts
        self._typing = typing
        self.classes_, self._places = typing.classes(facts["labels"])
        return self

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "classes_")

    def _fitted(self) -> _native.Classifier:
        if not self.__sklearn_is_fitted__():
            raise errors.NotFittedError(
                "this classifier has not been trained; call fit, or use tallygram.load"
            )
        native: _native.Classifier = self._handle.native
        return native

    def _none_name(self) -> str | None:
        """The name of the model's none-label."""
        name: str | None = self._facts["settings"].get("none_label")
        return name

    def _thresholded(self) -> _native.Classifier:
        """The native model with the estimator's threshold, which may have been set after it was made."""
        native = self._fitted()
        threshold = self.get_params()["min_probability"]
        if threshold == self._facts.get("min_probability"):
            return native
        return _native.adjust(native, {"min_probability": threshold})

    def _among(self, only: Iterable[Label] | Label | None) -> "Classifier":
        """An estimator with the same `classes_` that chooses among these alone."""
        if only is None:
            return self
        labels = [only] if isinstance(only, str) or not isinstance(only, Iterable) else only
        names = [name_of(plain(label, position)) for position, label in enumerate(labels)]
        restricted = copy.copy(self)
        restricted._handle = Handle(_native.restrict(self._thresholded(), names))
        restricted._facts = json.loads(restricted._handle.native.facts())
        place_of = dict(zip(self._facts["labels"], self._places, strict=True))
        restricted._places = np.array([place_of[name] for name in restricted._facts["labels"]], np.intp)
        return restricted

    def _frame_columns(self, frame: Any, keywords: dict[str, Any]) -> dict[str, list[Any]]:
        """The columns that `keywords` name. If they name no text's, they get that of training."""
        if not keywords["text"]:
            keywords["text"] = self._facts["columns"]["text"] if self.__sklearn_is_fitted__() else ["text"]
        return frames.columns_of(frame, keywords["text"], further_columns(keywords))

    def _unlabelled_source(self, texts: Texts, keywords: dict[str, Any]) -> tuple[Source, dict[str, Any]]:
        """The rows, and the keywords that read them. Their columns go by those of the labelled rows."""
        reading = {name: keywords[name] for name in Reading.__optional_keys__} | {"text": None}
        if not frames.is_wide_frame(texts):
            return _inputs.source(texts), reading
        of_frame = keywords | {"weight": None}
        columns = self._frame_columns(texts, of_frame)
        return columns, reading | {"text": of_frame["text"]}

    def _learn(
        self,
        learn: Callable[..., _native.Classifier],
        X: Texts,
        y: Any,
        sample_weight: Any,
        classes: Any,
        reading: Mapping[str, Any],
        like: Typing | None = None,
        unlabelled: Texts | None = None,
    ) -> tuple[Handle, Typing | None]:
        """The model that `learn` makes of the rows, and the typing of `y` if that is given."""
        keywords = self._keywords(**checked(reading, LabelledReading))
        if unlabelled is not None:
            keywords["unlabelled"] = self._unlabelled_source(unlabelled, keywords)
        if y is None:
            if not isinstance(X, os.PathLike) or sample_weight is not None:
                raise DataError("give the labels as y, unless X is the pathlib.Path of a labelled file")
            return Handle(learn(X, None, None, keywords)), None

        targets = Targets.of(y, like)
        declared = set() if classes is None else Targets.of(classes, like=Typing()).distinct()
        typing = targets.typing(() if targets.has_named_columns() else declared)
        if like and not typing.unseen:
            # Rows without any label say nothing of the labels' type.
            typing.kind = like.kind
        if isinstance(X, os.PathLike):
            X = _native.read_texts(X, {name: keywords[name] for name in Reading.__optional_keys__})
        weights = None if sample_weight is None else _inputs.weights(sample_weight)

        if frames.is_wide_frame(X):
            columns = self._frame_columns(X, keywords)
            keywords["label"] = [frames.add_column(columns, "label", targets.names())]
            if weights is not None:
                keywords["weight"] = frames.add_column(columns, "weight", weights)
            return Handle(learn(columns, None, None, keywords)), typing
        texts = _inputs.source(X)
        if further_columns(keywords):
            raise SettingError(
                "category, number and weight name columns, so X must be a data frame or a file"
            )
        return Handle(learn(texts, targets.names(), weights, keywords)), typing

    def _test_rows(self, X: Texts, y: Any, reading: Mapping[str, Any]) -> tuple[Source, Any, dict[str, Any]]:
        """Rows to measure it on, as the native module takes them: the source, any labels, and keywords."""
        keywords = self._keywords(**checked(reading, LabelledReading)) | {"weight": None}
        if y is None:
            if not isinstance(X, os.PathLike):
                raise DataError("give the labels as y, unless X is the pathlib.Path of a labelled file")
            return X, None, keywords
        names = Targets.of(y, like=self._typing).names()
        if isinstance(X, os.PathLike):
            X = _native.read_texts(X, {name: keywords[name] for name in Reading.__optional_keys__})
        if not frames.is_wide_frame(X):
            return _inputs.source(X), names, keywords
        columns = self._frame_columns(X, keywords)
        keywords["label"] = [frames.add_column(columns, "label", names)]
        return columns, None, keywords

    def fit(
        self,
        X: Texts,
        y: Any = None,
        sample_weight: Any = None,
        *,
        unlabelled: Texts | None = None,
        **reading: "Unpack[LabelledReading]",
    ) -> "Classifier":
        """Learns from texts and their labels: one each, a list each, or an indicator matrix.

        Without `y`, `X` is the `pathlib.Path` of a table or folder that has the labels too.
        It also learns from the `unlabelled` texts, apart from those that have a label in `X`.
        """
        train = _native.Classifier.train
        handle, typing = self._learn(train, X, y, sample_weight, None, reading, unlabelled=unlabelled)
        return self._adopt(handle, typing)

    def partial_fit(
        self,
        X: Texts,
        y: Any = None,
        classes: Any = None,
        sample_weight: Any = None,
        **reading: "Unpack[LabelledReading]",
    ) -> "Classifier":
        """Learns more rows, exactly as if all had been given at once. It needs a count-based method."""
        if not self.__sklearn_is_fitted__():
            if not _native.can_merge({"method": self.get_params()["method"]}):
                raise SettingError("partial_fit needs a count-based method, such as method='multinomial'")
            handle, typing = self._learn(train_on_part, X, y, sample_weight, classes, reading)
            return self._adopt(handle, typing)
        learn = self._fitted().with_rows
        handle, typing = self._learn(learn, X, y, sample_weight, classes, reading, like=self._typing)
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

    def _predict(self, X: Texts, top: int = 0, **reading: Any) -> Predictions:
        """Each row's chosen labels, or with `top` its likeliest. A tie goes to the first in `classes_`."""
        native = self._fitted()
        keywords = self._keywords(**reading)
        if keywords["min_probability"] is None:
            # Otherwise any threshold that the model was loaded with would hold.
            native = self._thresholded()
        source: Source = self._frame_columns(X, keywords) if frames.is_wide_frame(X) else _inputs.source(X)
        places = self._places.astype(np.int64).tobytes()
        counts, labels, probabilities = native.predict(source, top, places, keywords)
        return Predictions(
            counts=np.frombuffer(counts, np.int64),
            places=self._places[np.frombuffer(labels, np.int64)],
            probabilities=np.frombuffer(probabilities),
        )

    def predict(self, X: Texts, *, only: Iterable[Label] | None = None, **reading: "Unpack[Reading]") -> Any:
        """An array with each text's label. Multi-label targets come back in the form that they had.

        `only` has the labels to choose among.
        """
        predictions = self._among(only)._predict(X, **checked(reading))
        if self._typing.is_indicator:
            marks = np.array(self._typing.marks or USUAL_MARKS)
            return marks[predictions.as_matrix(1, len(self.classes_))]
        labels = self.classes_[predictions.places]
        if self._facts["multi_label"]:
            return predictions.by_row(labels)
        if self.get_params()["min_probability"] is None and self._none_name() is None:
            return labels
        answers = np.full(len(predictions.counts), None)
        answers[predictions.counts > 0] = labels
        return answers

    def predict_proba(
        self, X: Texts, *, only: Iterable[Label] | None = None, **reading: "Unpack[Reading]"
    ) -> NDArray[np.float64]:
        """A row for each text, and a column for each of `classes_`. Those outside `only` are 0."""
        if only is not None:
            return self._among(only).predict_proba(X, **reading)
        self._fitted()
        predictions = self._predict(X, top=len(self._places), **checked(reading))
        matrix = predictions.as_matrix(predictions.probabilities, len(self.classes_))
        if not self._facts["multi_label"]:
            keep_best_highest(matrix, best=predictions.places[:: len(self._places)])
        return matrix

    def predict_log_proba(
        self, X: Texts, *, only: Iterable[Label] | None = None, **reading: "Unpack[Reading]"
    ) -> NDArray[np.float64]:
        """The natural logarithm of `predict_proba`."""
        with np.errstate(divide="ignore"):
            return np.log(self.predict_proba(X, only=only, **reading))

    def answer(
        self,
        path: Path,
        *,
        id: str | int | None = None,
        answer_bad_rows: bool = False,
        **reading: "Unpack[Reading]",
    ) -> list[dict[str, Any]]:
        """For each row of a file, what `tallygram predict --json` prints with the flags of these names."""
        keywords = self._keywords(**checked(reading), id=_inputs.name(id), answer_bad_rows=answer_bad_rows)
        rows: list[dict[str, Any]] = json.loads(
            _native.answer_rows(self._thresholded(), pathlib.Path(path), keywords)
        )
        label_of = dict(zip(self._facts["labels"], self.classes_[self._places].tolist(), strict=True))
        for row in rows:
            if "labels" in row:
                row["labels"] = [label_of[name] for name in row["labels"]]
            elif "label" in row:
                row["label"] = label_of.get(row["label"])
        return rows

    def score(self, X: Texts, y: Any, sample_weight: Any = None, **reading: "Unpack[Reading]") -> float:
        """The accuracy; for multi-label targets, the share of rows whose whole set is right."""
        predictions = self._predict(X, **checked(reading))
        truth = Targets.of(y, like=self._typing).label_lists()
        if renamed := self._facts.get("renamed"):
            label_of = {name_of(label): label for label in self.classes_.tolist()}
            current = {old: label_of.get(new, new) for old, new in renamed.items()}
            truth = [[current.get(name_of(label), label) for label in labels] for labels in truth]
        if (none_name := self._none_name()) is not None:
            truth = [[label for label in labels if name_of(label) != none_name] for labels in truth]
        predicted = predictions.by_row(self.classes_[predictions.places])
        if len(truth) != len(predicted):
            raise DataError(f"there are {len(predicted)} texts and {len(truth)} labels")
        is_right = [set(true) == set(chosen) for true, chosen in zip(truth, predicted, strict=True)]
        return float(np.average(is_right, weights=sample_weight))

    def evaluate(
        self,
        X: Texts,
        y: Any = None,
        *,
        against: "Classifier | None" = None,
        sparse_confusion: bool = False,
        **reading: "Unpack[LabelledReading]",
    ) -> Evaluation:
        """The figures of `tallygram eval`, on rows that are given as to `fit`.

        With `against`, the two classifiers are also compared row by row.
        """
        native = self._thresholded()
        other = None if against is None else against._thresholded()
        source, labels, keywords = self._test_rows(X, y, reading)
        keywords["sparse_confusion"] = sparse_confusion
        return Evaluation._of_json(_native.evaluate_classifier(native, other, source, labels, keywords))

    def adjust(
        self,
        *,
        min_probability: float | None = None,
        precision: float | None = None,
        valid: Path | tuple[Texts, Any] | None = None,
        rename: Mapping[Label, Label] | None = None,
        note: str | None = None,
        **reading: "Unpack[LabelledReading]",
    ) -> "Classifier":
        """A new classifier with a threshold, other labels or a note, as `tallygram adjust` makes it.

        For `precision`, the threshold is found on `valid`: a labelled file, or a pair of texts and labels.
        `rename` maps labels to new ones, and merges those that get the same.
        """
        native = self._fitted()
        if (precision is None) != (valid is None) or None not in (precision, min_probability):
            raise SettingError("give either min_probability, or both precision and valid")
        if min_probability is None:
            min_probability = self.get_params()["min_probability"]
        new_labels = {}
        for position, (old, new) in enumerate((rename or {}).items()):
            new_labels[plain(old, position)] = plain(new, position)
        names = [(name_of(old), name_of(new)) for old, new in new_labels.items()]
        native = _native.adjust(native, {"min_probability": min_probability, "rename": names, "note": note})
        if precision is not None and valid is not None:
            X, y = valid if isinstance(valid, tuple) else (pathlib.Path(valid), None)
            min_probability = _native.find_threshold(native, precision, *self._test_rows(X, y, reading))
            native = _native.adjust(native, {"min_probability": min_probability})
        typing = self._typing.renamed(self.classes_.tolist(), new_labels) if new_labels else None
        return copy.copy(self).set_params(min_probability=min_probability)._adopt(Handle(native), typing)

    @property
    def id(self) -> str:
        """A hash of what `save` writes, as `tallygram info` shows it."""
        return self._thresholded().id()

    @property
    def note(self) -> str | None:
        """The text that `adjust` gave it."""
        self._fitted()
        return self._facts.get("note")

    def explain(self, text: str, top: int = 2, columns: Mapping[str, object] | None = None) -> Explanation:
        """What the likeliest labels' scores are made of. `columns` has any categories and numbers."""
        cells = [(name, str(value)) for name, value in (columns or {}).items()]
        explanation = json.loads(self._fitted().explain(text, top, cells))
        label_of = dict(zip(self._facts["labels"], self.classes_[self._places].tolist(), strict=True))
        scores = [class_score(label_of[fields["label"]], fields) for fields in explanation["classes"]]
        classes = self.classes_.tolist()
        # The library lists them from the best down, and `predict` has its own order in a tie.
        ordered = []
        for _, tied in groupby(scores, key=lambda scored: scored.score):
            ordered += sorted(tied, key=lambda scored: classes.index(scored.label))
        return Explanation(ordered)

    def save(self, path: Path) -> None:
        """Writes the model, whole or not at all, for `tallygram.load` and for the command."""
        self._thresholded().save(path)


def train_on_part(
    source: Source, labels: Any, weights: list[float] | None, keywords: dict[str, Any]
) -> _native.Classifier:
    return _native.Classifier.train(source, labels, weights, keywords | {"is_partial": True})


def further_columns(keywords: dict[str, Any]) -> list[str]:
    """The columns that the keywords name, besides the text's and the label's."""
    names = [*(keywords["categories"] or ()), *(keywords["numbers"] or ())]
    if keywords["weight"]:
        names.append(keywords["weight"])
    return names
