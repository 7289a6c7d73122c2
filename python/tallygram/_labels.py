"""Labels of any plain type as the strings that a model has, and back.

A label's *name* is that string. It is the label itself if the library would keep that as it is, and
otherwise the label's JSON.
"""

import json
import re
import unicodedata
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from decimal import Decimal
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tallygram.errors import DataError

Label = str | int | float | bool
#: What the library would take for another label, or for a list, and what starts like our own quoting.
ALTERED = re.compile(
    r'$|["\[{\s].*|.*\s|[+-]?\d+\.0+|.*__label__.*|\((.*,.*)?\)'
    r"|(array|list|set|frozenset|Index|tensor|c)\(.*\)",
    re.DOTALL,
)
SURROGATE = re.compile(r"[\ud800-\udfff]")
#: What an indicator matrix usually has for a label that a row lacks, and for one that it has.
USUAL_MARKS = (0, 1)
#: The fields of `Typing` that a remark keeps apart, since release 0.1.0 fails on any that it does not know.
MATRIX_FIELDS = ("columns", "marks")


def plain(label: Any, position: int) -> Label:
    """The label as one of Python's own types."""
    if isinstance(label, np.generic):
        label = label.item()
    if isinstance(label, Decimal):
        # A column of a database has one exponent, and so gives one type.
        label = int(label) if label.as_tuple().exponent == 0 else float(label)
    # Only NaN differs from itself.
    if not isinstance(label, str | int | float) or label != label:
        raise DataError(
            f"the label at position {position} is {label!r}, not a string or a number; drop or fill it"
        )
    if isinstance(label, str) and not label.isascii() and SURROGATE.search(label):
        raise DataError(f"the label at position {position} has a lone surrogate, so it is not valid Unicode")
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
    #: The labels of an indicator matrix's columns, if it had names for them.
    columns: list[Label] | None = None
    #: Its two values, unless they were the `USUAL_MARKS`.
    marks: list[int] | None = None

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
            parts = json.loads(remark)
            return cls(**parts["python"], **parts.get("matrix", {}))
        return cls()

    def remark(self) -> str:
        fields = asdict(self)
        matrix = {name: fields.pop(name) for name in MATRIX_FIELDS}
        if any(matrix.values()):
            return json.dumps({"python": fields, "matrix": matrix})
        return json.dumps({"python": fields})

    def joined(self, other: "Typing") -> "Typing":
        if self.kind != other.kind:
            raise DataError(f"the model's labels are of the type {self.kind}, and these of {other.kind}")
        return Typing(
            self.kind,
            self.is_quoted or other.is_quoted,
            self.is_indicator or other.is_indicator,
            sorted({*self.unseen, *other.unseen}),
            self.columns or other.columns,
            self.marks or other.marks,
        )

    def renamed(self, classes: list[Label], new_labels: Mapping[Label, Label]) -> "Typing":
        """The typing of a model of these `classes` once some of them have `new_labels`."""
        labels = list(dict.fromkeys(new_labels.get(label, label) for label in classes))
        typing = Typing.of(set(labels), self.is_indicator)
        # An indicator matrix keeps the order of its columns.
        return replace(typing, columns=labels if self.is_indicator else None, marks=self.marks)

    def classes(self, names: list[str]) -> tuple[NDArray[Any], NDArray[np.intp]]:
        """All classes, and the place of each of the model's labels among them.

        They are sorted, except that the columns of an indicator matrix keep their order.
        """
        labels = self._labels(names + self.unseen)
        known = set(labels)
        columns = [label for label in self.columns or () if label in known]
        classes = columns + sorted(known.difference(columns))
        place_of = {label: place for place, label in enumerate(classes)}
        places = [place_of[label] for label in labels[: len(names)]]
        return np.array(classes), np.array(places, np.intp)

    def label_named(self, name: str) -> Any:
        return self._labels([name])[0]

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
