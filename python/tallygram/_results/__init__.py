"""Evaluations and explanations: plain data that a notebook can draw."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from tallygram import _native
from tallygram._labels import Label, name_of
from tallygram._results.tables import Row, shaded_cell, table
from tallygram._targets import compared
from tallygram.errors import DataError

#: How many labels and features a notebook shows.
MOST_LABELS = 25
MOST_FEATURES = 30
MEASURES = ("precision", "recall", "f1")

#: How far from its row's mean a cell gets the deepest colour: for a share of a score, and for a probability.
SHARE_SCALE = 2
PROBABILITY_SCALE = 0.5
#: The log10 probability of a word that gets the deepest colour.
SURPRISING_LOG10 = -8


class Figures(dict[str, Any]):
    """A dictionary whose keys are attributes too."""

    def __getattr__(self, name: str) -> Any:
        if name not in self:
            raise AttributeError(name)
        return self[name]


@dataclass(frozen=True)
class Evaluation:
    """The fields of `tallygram eval --json`. Those that are objects there take keys and attributes."""

    documents: int
    accuracy: float
    accuracy_interval: list[float]
    baseline: float
    calibration_error: float | None
    micro: Figures
    macro: Figures
    #: Each label's precision, recall, f1, support, tp, fp, fn and tn, by its name as a string.
    labels: dict[str, Figures]
    #: `labels` and `rows`, which are the truth; `None` for multi-label data. With `sparse_confusion`, it
    #: has `cells` for `rows`: the true label's index, the predicted one's, and their count if it is not 0.
    confusion: Figures | None = None
    #: The share of rows that got a label, and the accuracy on those.
    answered: float = 1.0
    accuracy_when_answered: float | None = None
    #: For a multi-label classifier, the calibration error over all the labels that it gave.
    calibration_error_of_labels: float | None = None
    #: With `against=`: `accuracy`, `only_this_right`, `only_other_right`, `p_value`, `labels` and `rows`.
    against: Figures | None = None
    #: The rest come from `cv`. Each fold's accuracy.
    folds: list[float] | None = None
    #: On the rows whose model was trained on no twin of theirs, and how many those are.
    accuracy_on_new_texts: float | None = None
    new_texts: int | None = None
    #: Whether they were too few, so that a second run, which kept twins in one fold, gave that accuracy.
    second_run: bool = False
    #: The labels of rows whose model had no row to learn them from.
    unjudged_labels: Sequence[str] = ()
    #: `points`, each with `training_rows` and `accuracy`; `last_gain` and its `standard_error`.
    learning_curve: Figures | None = None

    @classmethod
    def _of_json(cls, figures: str) -> "Evaluation":
        found = json.loads(figures, object_hook=Figures)
        known = {name: value for name, value in found.items() if name in cls.__dataclass_fields__}
        known["labels"] = dict(found["labels"])
        return cls(**known)

    def _repr_html_(self) -> str:
        weakest = sorted(self.labels, key=lambda label: self.labels[label].f1)[:MOST_LABELS]
        rows = [measures_row(label, self.labels[label]) for label in weakest]
        rows.append(measures_row("micro average", self.micro))
        rows.append(measures_row("macro average", self.macro))
        caption = f"Accuracy {self.accuracy:.1%} on {self.documents} rows"
        if self.accuracy_on_new_texts not in (None, self.accuracy):
            caption += f", and {self.accuracy_on_new_texts:.1%} on new texts"
        caption += "; the weakest labels first"
        page = table(caption, ["", *MEASURES], rows)
        if self.confusion and "rows" in self.confusion and len(self.labels) <= MOST_LABELS:
            page += confusion_table(self.confusion)
        return page


def measures_row(name: str, figures: Figures) -> Row:
    return name, [shaded_cell(f"{figures[measure]:.3f}", figures[measure]) for measure in MEASURES]


def confusion_table(confusion: Figures) -> str:
    rows: list[Row] = []
    for truth, counts in enumerate(confusion.rows):
        total = max(sum(counts), 1)
        cells = []
        for predicted, count in enumerate(counts):
            cells.append(shaded_cell(count, count / total, is_good=predicted == truth))
        rows.append((confusion.labels[truth], cells))
    return table("Rows are the truth", ["", *confusion.labels], rows)


def evaluate(truth: Iterable[Any], predicted: Iterable[Any], *, sparse_confusion: bool = False) -> Evaluation:
    """Compares any system's predictions with the truth: labels, lists of labels, or indicator matrices.

    A prediction of `None` or NaN is an abstention, which counts as wrong.

    >>> evaluation = evaluate(["a", "a", "b", "b"], ["a", "b", "b", "b"])
    >>> evaluation.accuracy, evaluation.labels["a"].recall
    (0.75, 0.5)
    """
    true_targets, answers, is_multi = compared(truth, predicted)
    if len(true_targets.rows) != len(answers):
        raise DataError(f"there are {len(true_targets.rows)} true labels and {len(answers)} predictions")
    figures = _native.evaluate(
        as_strings(true_targets.label_lists()), as_strings(answers), is_multi, sparse_confusion
    )
    return Evaluation._of_json(figures)


def as_strings(label_lists: list[list[Label]]) -> list[list[str]]:
    """No model stores these, so strings need no quoting."""
    rows = []
    for labels in label_lists:
        rows.append([label if isinstance(label, str) else name_of(label) for label in labels])
    return rows


class Share(NamedTuple):
    """A feature's part in a score. Naive Bayes also has the class's count of it, and of all features."""

    feature: str
    occurrences: int
    share: float
    class_count: float | None
    class_total: float | None


class ClassScore(NamedTuple):
    """A label's score, a natural logarithm, is its prior plus its features' shares."""

    label: Label
    probability: float
    score: float
    prior: float
    features: list[Share]


@dataclass(frozen=True)
class Explanation:
    """The likeliest labels' scores, taken apart. The most telling features come first."""

    classes: list[ClassScore]

    def _repr_html_(self) -> str:
        rows = [contrast_row("(prior)", [scored.prior for scored in self.classes], SHARE_SCALE)]
        by_feature = list(zip(*(scored.features for scored in self.classes), strict=True))
        for parts in by_feature[:MOST_FEATURES]:
            rows.append(contrast_row(parts[0].feature, [part.share for part in parts], SHARE_SCALE))
        probabilities = [scored.probability for scored in self.classes]
        rows.append(contrast_row("probability", probabilities, PROBABILITY_SCALE))
        labels = [scored.label for scored in self.classes]
        return table("Each feature's share of the score", ["", *labels], rows)


def contrast_row(name: str, values: Sequence[float], scale: float) -> Row:
    """Each value is shaded by its distance from the row's mean, and a lone value by that from zero."""
    mean = sum(values) / len(values) if len(values) > 1 else 0
    cells = [shaded_cell(f"{value:.3f}", (value - mean) / scale, is_good=value > mean) for value in values]
    return name, cells


class Factor(NamedTuple):
    """One word's probability, with the context that was really used."""

    word: str
    context: list[str]
    oov: bool
    log10_probability: float
    log10_backoff: float
    log10_product: float


@dataclass(frozen=True)
class ChainRule:
    """The factors whose product is a text's probability."""

    factors: list[Factor]

    def _repr_html_(self) -> str:
        header = ["word", "context used", "log10 backoff", "probability", "log10 of the product"]
        return table("The chain rule", header, map(factor_row, self.factors))


def factor_row(factor: Factor) -> Row:
    surprise = factor.log10_probability / SURPRISING_LOG10
    cells = [
        shaded_cell(" ".join(factor.context), 0),
        shaded_cell(f"{factor.log10_backoff:.3f}", 0),
        shaded_cell(f"{10**factor.log10_probability:.4g}", surprise, is_good=False),
        shaded_cell(f"{factor.log10_product:.3f}", 0),
    ]
    return factor.word, cells
