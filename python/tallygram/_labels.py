"""Labels of any plain type as the strings that a model has, and back."""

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
    label = label.item() if isinstance(label, np.generic) else label
    if not isinstance(label, str | int | float) or label != label:
        raise DataError(
            f"the label at position {position} is {label!r}, not a string or a number; drop or fill it"
        )
    return label


def name_of(label: Label) -> str:
    if isinstance(label, str):
        is_kept = not ALTERED.fullmatch(label) and unicodedata.is_normalized("NFC", label)
        return str(label) if is_kept else json.dumps(label)
    return str(int(label)) if isinstance(label, float) and label.is_integer() else json.dumps(label)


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
        given: Any = y
        given = (
            given.toarray() if hasattr(given, "toarray") else np.asarray(given) if is_frame(given) else given
        )
        if getattr(given, "ndim", 1) == 2 and given.shape[1] == 1:
            given = given[:, 0]
        elif getattr(given, "ndim", 1) == 2 and given.dtype.kind in "biuf" and np.isin(given, (0, 1)).all():
            return cls([np.flatnonzero(row).tolist() for row in given], True, given.shape[1])
        rows = listed(given)
        if not any(isinstance(row, list | tuple | set | frozenset | np.ndarray) for row in rows):
            return cls([plain(label, at) for at, label in enumerate(rows)], False)
        as_list = (row if isinstance(row, Iterable) and not isinstance(row, str) else [row] for row in rows)
        return cls([[plain(label, at) for label in row] for at, row in enumerate(as_list)], True)

    def distinct(self) -> set[Label]:
        return set(range(self.width)).union(*self.rows) if self.is_multi else set(self.rows)

    def names(self) -> list[Any]:
        name = {label: name_of(label) for label in self.distinct()}
        return [[name[label] for label in row] if self.is_multi else name[row] for row in self.rows]


@dataclass
class Typing:
    """What a model must remember to give labels back as they came. Plain strings need nothing."""

    kind: str = "str"
    is_quoted: bool = False
    is_indicator: bool = False
    #: The names of classes that were declared, but that no row had.
    unseen: list[str] = field(default_factory=list)

    @classmethod
    def of(cls, labels: set[Label], is_indicator: bool) -> "Typing":
        kinds = {
            next(kind for kind in (str, bool, int, float) if isinstance(label, kind)).__name__
            for label in labels
        }
        if len(kinds) > 1 and kinds != {"int", "float"}:
            raise DataError(f"the labels are of several types ({', '.join(sorted(kinds))}); make them one")
        is_quoted = any(isinstance(label, str) and name_of(label) != label for label in labels)
        return cls(min(kinds, default="str"), is_quoted, is_indicator, sorted(map(name_of, labels)))

    @classmethod
    def of_remark(cls, remark: str | None) -> "Typing":
        return cls(**json.loads(remark)["python"]) if remark and remark.startswith('{"python"') else cls()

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
        names, known = names + self.unseen, len(names)
        try:
            labels = [
                json.loads(name) if self.kind != "str" or self.is_quoted and name[0] == '"' else name
                for name in names
            ]
        except ValueError:  # The command has added a label of another kind.
            labels = names
        if self.kind == "float" and labels is not names:
            labels = list(map(float, labels))
        classes = sorted(set(labels))
        place = {label: at for at, label in enumerate(classes)}
        return np.array(classes), np.array([place[label] for label in labels[:known]], np.intp)
