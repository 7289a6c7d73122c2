"""Evaluations and explanations: plain data that a notebook can draw."""

import html
import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from tallygram import _native
from tallygram._labels import Label, Targets, name_of
from tallygram.errors import DataError


class Figures(dict[str, Any]):
    """A dictionary whose keys are attributes too."""

    def __getattr__(self, name: str) -> Any:
        if name not in self:
            raise AttributeError(name)
        return self[name]


def shaded(text: object, strength: float, is_good: bool = True) -> str:
    colour = f"rgba({'86,180,233' if is_good else '240,128,60'},{min(abs(strength), 1) * 0.8:.2f})"
    return f'<td style="background:{colour}">{html.escape(str(text))}</td>'


def table(caption: str, head: Iterable[object], rows: Iterable[tuple[object, Iterable[str]]]) -> str:
    """Each row is its name and its finished cells."""
    lines = ["".join(f"<th>{html.escape(str(name))}</th>" for name in head)]
    lines += [f"<th>{html.escape(str(name))}</th>{''.join(cells)}" for name, cells in rows]
    body = "".join(f"<tr>{line}</tr>" for line in lines)
    # Without these classes, a notebook would typeset what stands between dollar signs.
    start = '<table class="tex2jax_ignore mathjax_ignore">'
    return f"{start}<caption>{html.escape(caption)}</caption>{body}</table>"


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
    #: `labels` and `rows`, which are the truth; `None` for multi-label data.
    confusion: Figures | None = None

    def _repr_html_(self) -> str:
        worst = sorted(self.labels, key=lambda label: self.labels[label].f1)[:25]
        named = [(label, self.labels[label]) for label in worst] + [
            ("micro average", self.micro),
            ("macro average", self.macro),
        ]
        measures = ("precision", "recall", "f1")
        rows = (
            (name, [shaded(f"{own[measure]:.3f}", own[measure]) for measure in measures])
            for name, own in named
        )
        page = table(
            f"Accuracy {self.accuracy:.1%} on {self.documents} rows; the weakest labels first",
            ["", *measures],
            rows,
        )
        if self.confusion and len(self.labels) <= len(worst):
            matrix = [
                (
                    label,
                    [shaded(count, count / max(sum(row), 1), at == truth) for at, count in enumerate(row)],
                )
                for truth, (label, row) in enumerate(
                    zip(self.confusion.labels, self.confusion.rows, strict=True)
                )
            ]
            page += table("Rows are the truth", ["", *self.confusion.labels], matrix)
        return page


def evaluate(truth: Iterable[Any], predicted: Iterable[Any]) -> Evaluation:
    """Compares any system's predictions with the truth: labels, lists of labels, or indicator matrices.

    >>> evaluation = evaluate(["a", "a", "b", "b"], ["a", "b", "b", "b"])
    >>> evaluation.accuracy, evaluation.labels["a"].recall
    (0.75, 0.5)
    """
    sides = [Targets.of(truth), Targets.of(predicted)]
    if len(sides[0].rows) != len(sides[1].rows):
        raise DataError(f"there are {len(sides[0].rows)} true labels and {len(sides[1].rows)} predictions")
    names = [
        [
            [
                label if isinstance(label, str) else name_of(label)
                for label in (row if side.is_multi else [row])
            ]
            for row in side.rows
        ]
        for side in sides
    ]
    figures = _native.evaluate(names[0], names[1], any(side.is_multi for side in sides))
    fields = json.loads(figures, object_hook=Figures)
    return Evaluation(**fields | {"labels": dict(fields["labels"])})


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
        def row(name: str, values: Sequence[float], scale: float) -> tuple[str, list[str]]:
            mean = sum(values) / len(values) if len(values) > 1 else 0
            return name, [shaded(f"{value:.3f}", (value - mean) / scale, value > mean) for value in values]

        features = list(zip(*(own.features for own in self.classes), strict=True))[:30]
        rows = [row("(prior)", [own.prior for own in self.classes], 2)]
        rows += [row(own[0].feature, [part.share for part in own], 2) for own in features]
        rows += [row("probability", [own.probability for own in self.classes], 0.5)]
        return table("Each feature's share of the score", ["", *(own.label for own in self.classes)], rows)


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
        def cells(own: Factor) -> list[str]:
            probability = shaded(f"{10**own.log10_probability:.4g}", own.log10_probability / 8, False)
            return [
                shaded(" ".join(own.context), 0),
                probability,
                shaded(f"{own.log10_product:.3f}", 0),
            ]

        head = ["word", "context used", "probability", "log10 of the product"]
        return table("The chain rule", head, ((own.word, cells(own)) for own in self.factors))
