"""Labels of any plain type as the strings that a model has, and back.

A label's *name* is that string. It is the label itself if the library would keep that as it is, and
otherwise the label's JSON.
"""

import json
import re
import unicodedata
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tallygram._inputs import is_frame, listed
from tallygram.errors import DataError

Label = str | int | float | bool
#: What the library would take for another label, or for a list, and what starts like our own quoting.
ALTERED = re.compile(r'$|["\[\s].*|.*\s|[+-]?\d+\.0+', re.DOTALL)


def plain(label: Any, position: int) -> Label:
    """The label as one of Python's own types."""
    if isinstance(label, np.generic):
        label = label.item()
    # Only NaN differs from itself.
    if not isinstance(label, str | int | float) or label != label:
        raise DataError(
            f"the label at position {position} is {label!r}, not a string or a number; drop or fill it"
        )
    return label


def name_of(label: Label) -> str:
    if isinstance(label, str) and not ALTERED.fullmatch(label) and unicodedata.is_normalized("NFC", label):
        return str(label)
    if isinstance(label, float) and label.is_integer():
        return str(int(label))
    return json.dumps(label)


def type_name(label: Label) -> str:
    # A `bool` is an `int` too, so it is tried first.
    for label_type in (str, bool, int):
        if isinstance(label, label_type):
            return label_type.__name__
    return "float"


def dense(y: Any) -> Any:
    """A sparse matrix or a frame as an array, and anything else as it is."""
    if hasattr(y, "toarray"):
        return y.toarray()
    return np.asarray(y) if is_frame(y) else y


def is_indicator_matrix(matrix: Any) -> bool:
    is_numeric = matrix.dtype.kind in "biuf"
    return is_numeric and bool(np.isin(matrix, (0, 1)).all())


@dataclass
class Targets:
    """What the user gave as `y`."""

    #: Each row's label, or its list of labels.
    rows: list[Any]
    is_multi: bool
    #: For an indicator matrix, its number of columns.
    width: int = 0

    @classmethod
    def of(cls, y: Any) -> "Targets":
        if isinstance(y, str | bytes) or not isinstance(y, Iterable):
            raise DataError(f"expected a label for each text, not one {type(y).__name__}")
        given = dense(y)
        if getattr(given, "ndim", 1) == 2:
            if given.shape[1] == 1:
                given = given[:, 0]
            elif is_indicator_matrix(given):
                marked_columns = [np.flatnonzero(row).tolist() for row in given]
                return cls(marked_columns, is_multi=True, width=given.shape[1])
        rows = listed(given)
        if not any(isinstance(row, list | tuple | set | frozenset | np.ndarray) for row in rows):
            return cls([plain(label, position) for position, label in enumerate(rows)], is_multi=False)
        label_lists = []
        for position, row in enumerate(rows):
            labels = row if isinstance(row, Iterable) and not isinstance(row, str) else [row]
            label_lists.append([plain(label, position) for label in labels])
        return cls(label_lists, is_multi=True)

    def distinct(self) -> set[Label]:
        if self.is_multi:
            return set(range(self.width)).union(*self.rows)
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


@dataclass
class Typing:
    """What a model must remember to give labels back as they came. Plain strings need nothing.

    Pickles and the remarks of model files hold its fields, so these keep their names.
    """

    #: The name of the labels' type.
    kind: str = "str"
    #: Whether any string's name is its JSON.
    is_quoted: bool = False
    is_indicator: bool = False
    #: The names of classes that were declared, but that no row had.
    unseen: list[str] = field(default_factory=list)

    @classmethod
    def of(cls, labels: set[Label], is_indicator: bool) -> "Typing":
        kinds = set(map(type_name, labels))
        if len(kinds) > 1 and kinds != {"int", "float"}:
            raise DataError(f"the labels are of several types ({', '.join(sorted(kinds))}); make them one")
        is_quoted = any(isinstance(label, str) and name_of(label) != label for label in labels)
        kind = "float" if "float" in kinds else next(iter(kinds), "str")
        # No model has seen them yet.
        return cls(kind, is_quoted, is_indicator, unseen=sorted(map(name_of, labels)))

    @classmethod
    def of_remark(cls, remark: str | None) -> "Typing":
        if remark and remark.startswith('{"python"'):
            return cls(**json.loads(remark)["python"])
        return cls()

    def remark(self) -> str:
        return json.dumps({"python": asdict(self)})

    def joined(self, other: "Typing") -> "Typing":
        if self.kind != other.kind:
            raise DataError(f"the model's labels are of the type {self.kind}, and these of {other.kind}")
        return Typing(
            self.kind,
            self.is_quoted or other.is_quoted,
            self.is_indicator or other.is_indicator,
            sorted({*self.unseen, *other.unseen}),
        )

    def classes(self, names: list[str]) -> tuple[NDArray[Any], NDArray[np.intp]]:
        """All classes in sorted order, and the place of each of the model's labels among them."""
        labels = self._labels(names + self.unseen)
        classes = sorted(set(labels))
        place_of = {label: place for place, label in enumerate(classes)}
        places = [place_of[label] for label in labels[: len(names)]]
        return np.array(classes), np.array(places, np.intp)

    def _labels(self, names: list[str]) -> list[Any]:
        labels = []
        for name in names:
            is_json = self.kind != "str" or (self.is_quoted and name.startswith('"'))
            try:
                labels.append(json.loads(name) if is_json else name)
            except ValueError:
                # The command has added a label of another kind, so all stay strings.
                return names
        if self.kind == "float":
            return [float(label) for label in labels]
        return labels
