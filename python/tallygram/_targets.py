"""What users give as `y`: a label for each row, a set of labels for each, or an indicator matrix."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tallygram._inputs import builtin, column_names, is_frame, is_missing, listed
from tallygram._labels import USUAL_MARKS, Label, Typing, name_of, plain
from tallygram.errors import DataError


def marks_of(values: Iterable[Any]) -> list[int] | None:
    """What stands for "no" and for "yes", if a matrix with these distinct values is an indicator matrix.

    As for scikit-learn, it is one if it has at most two values, and they are whole numbers.
    """
    found = sorted(values)
    if len(found) > 2 or not all(float(value).is_integer() for value in found):
        return None
    if set(found) <= set(USUAL_MARKS):
        return list(USUAL_MARKS)
    if len(found) == 1:
        return [0, int(found[0])] if found[0] > 0 else [int(found[0]), 1]
    # A zero always means "no".
    return sorted(map(int, found), key=lambda value: value != 0)


def numeric_matrix(rows: Any) -> NDArray[Any] | None:
    """`rows` as a matrix, if they are sequences of equally many numbers, and at least two."""
    if not isinstance(rows, np.ndarray):
        if not rows or not all(isinstance(row, list | tuple | np.ndarray) for row in rows):
            return None
        # Looking at one value first spares lists of strings a large copy.
        if len(set(map(len, rows))) > 1 or len(rows[0]) == 0 or isinstance(rows[0][0], str):
            return None
    try:
        matrix = np.asarray(rows)
    except ValueError:
        return None
    return matrix if matrix.ndim == 2 and matrix.shape[1] > 1 and matrix.dtype.kind in "biuf" else None


def rows_of(y: Any) -> Any:
    """A matrix of numbers with several columns, or else a list with an item for each row."""
    if isinstance(y, str | bytes) or not (isinstance(y, Iterable) or is_frame(y)):
        raise DataError(f"expected a label for each text, not one {type(y).__name__}")
    if is_frame(y):
        names = list(column_names(y))
        if len(set(names)) < len(names):
            raise DataError("several columns of the labels have one name; rename them")
        columns = [listed(y[name]) for name in names]
        return columns[0] if len(columns) == 1 else list(zip(*columns, strict=True))
    if hasattr(y, "toarray"):
        y = y.toarray()
    if getattr(y, "ndim", 1) != 2:
        return listed(y)
    matrix = np.asarray(y)
    if matrix.shape[1] == 1:
        return listed(matrix[:, 0])
    return matrix if matrix.dtype.kind in "biuf" else listed(matrix)


@dataclass
class Targets:
    #: Each row's label, or its list of labels.
    rows: list[Any]
    is_multi: bool
    #: For an indicator matrix, the label of each column.
    columns: Sequence[Label] = ()
    marks: Sequence[int] = USUAL_MARKS

    @classmethod
    def of(cls, y: Any, like: Typing | None = None) -> "Targets":
        """`like` is the typing of earlier targets. A few rows may fit two forms, and then it decides."""
        if isinstance(y, Targets):
            return y
        rows = rows_of(y)
        is_table = is_frame(y) or getattr(y, "ndim", 1) == 2
        may_be_indicator = is_table or like is None or like.is_indicator
        matrix = numeric_matrix(rows) if may_be_indicator else None
        if matrix is not None:
            values = set(np.unique(matrix).tolist())
            earlier_marks = like.marks if like else None
            marks = earlier_marks if earlier_marks and values <= set(earlier_marks) else marks_of(values)
            if marks:
                return cls.of_indicators(matrix, marks, column_labels(y, matrix.shape[1], like))
        return cls.of_labels(listed(rows))

    @classmethod
    def of_indicators(cls, matrix: Any, marks: Sequence[int], columns: Sequence[Label]) -> "Targets":
        rows = []
        for is_marked in np.asarray(matrix) == marks[1]:
            rows.append([columns[place] for place in np.flatnonzero(is_marked).tolist()])
        return cls(rows, is_multi=True, columns=columns, marks=marks)

    @classmethod
    def of_labels(cls, rows: list[Any]) -> "Targets":
        """From a label for each row, or a collection of labels for each."""
        if not any(isinstance(row, list | tuple | set | frozenset | np.ndarray) for row in rows):
            return cls([plain(label, position) for position, label in enumerate(rows)], is_multi=False)
        label_lists = []
        for position, row in enumerate(rows):
            labels = row if isinstance(row, Iterable) and not isinstance(row, str) else [row]
            label_lists.append([plain(label, position) for label in labels])
        return cls(label_lists, is_multi=True)

    def has_named_columns(self) -> bool:
        return list(self.columns) != list(range(len(self.columns)))

    def typing(self, declared: Iterable[Label] = ()) -> Typing:
        """How to give labels back in this form. The `declared` are classes too."""
        typing = Typing.of(self.distinct().union(declared), is_indicator=len(self.columns) > 0)
        return replace(
            typing,
            columns=list(self.columns) if self.has_named_columns() else None,
            marks=list(self.marks) if tuple(self.marks) != USUAL_MARKS else None,
        )

    def distinct(self) -> set[Label]:
        if self.is_multi:
            return set(self.columns).union(*self.rows)
        return set(self.rows)

    def label_lists(self) -> list[list[Label]]:
        """Each row's labels, even if it has only one."""
        return self.rows if self.is_multi else [[label] for label in self.rows]

    def names(self) -> list[Any]:
        """`rows`, with each label's name in its place."""
        name = {label: name_of(label) for label in self.distinct()}
        if self.is_multi:
            return [[name[label] for label in row] for row in self.rows]
        return [name[label] for label in self.rows]


def column_labels(y: Any, width: int, like: Typing | None) -> list[Label]:
    """The labels of a matrix's columns: a frame's names, or else those of earlier, or else their places."""
    places: list[Label] = list(range(width))
    names = [plain(name, place) for place, name in enumerate(column_names(y))] if is_frame(y) else places
    if like is None or not like.is_indicator:
        return names
    # Where either has no names, columns go by their places.
    if like.columns is None:
        return places
    if names != places:
        return names
    if len(like.columns) != width:
        raise DataError(f"the labels have {width} columns, and should have {len(like.columns)}")
    return like.columns


def compared(truth: Any, predicted: Any) -> tuple[Targets, list[list[Label]], bool]:
    """The truth, each row's predicted labels, and whether a row may have several.

    A missing prediction is an abstention. Lists are an indicator matrix only if the other side is one too.
    """
    true_rows = as_reusable(truth)
    predicted_rows = as_reusable(predicted)
    abstentions = set()
    if isinstance(predicted_rows, list):
        abstentions = {place for place, row in enumerate(predicted_rows) if is_missing(builtin(row))}
        predicted_rows = [row for place, row in enumerate(predicted_rows) if place not in abstentions]

    true_targets = Targets.of(true_rows)
    predictions = Targets.of(predicted_rows)
    if true_targets.columns and predictions.columns and predictions.has_named_columns():
        true_targets = Targets.of(true_rows, like=form_of(predictions))
    elif true_targets.columns and not predictions.columns:
        true_targets = Targets.of(true_rows, like=Typing())
    elif predictions.columns:
        predictions = Targets.of(predicted_rows, like=form_of(true_targets))
    answers = iter(predictions.label_lists())
    count = len(predictions.rows) + len(abstentions)
    label_lists = [[] if place in abstentions else next(answers) for place in range(count)]
    return true_targets, label_lists, true_targets.is_multi or predictions.is_multi


def as_reusable(y: Any) -> Any:
    """A table as it is, and anything else as a list."""
    is_table = getattr(y, "ndim", 1) == 2 or is_frame(y)
    return y if is_table and y.shape[1] > 1 else rows_of(y)


def form_of(targets: Targets) -> Typing:
    """The typing of the columns alone, since evaluating does not need the labels to be of one type."""
    return replace(targets, rows=[]).typing()
