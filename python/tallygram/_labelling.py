"""Choosing rows to label, and finding wrong labels."""

import json
import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

from tallygram import _inputs, _native
from tallygram._inputs import Path, Texts, frames
from tallygram._inputs.reading import Reading, checked, native_form
from tallygram._labels import Label, name_of, plain
from tallygram.errors import DataError

if TYPE_CHECKING:
    from collections.abc import Iterable

    from typing_extensions import Unpack

#: A row's label, or its list of labels if it may have any number.
RowLabels: TypeAlias = Label | list[Label]
#: Paths, or a table's columns by name.
Rows: TypeAlias = list[os.PathLike[str]] | dict[str, list[Any]]


class LabellingKeywords(Reading, total=False):
    """The command's flags of these names."""

    label: "str | int | Iterable[str | int] | None"
    label_separator: str | None
    multi_label: bool
    no_escape: bool
    seed: int
    threads: int | None


class Suggestion(NamedTuple):
    """A row that is worth labelling."""

    file: str
    #: Counted from 1, so that it is `texts[row - 1]`.
    row: int
    text: str
    #: `None` until there are two different labels.
    suggested_label: RowLabels | None


class AuditedRow(NamedTuple):
    """A labelled row, as the other rows judge it."""

    file: str
    #: Counted from 1.
    row: int
    text: str
    label: RowLabels
    label_probability: float
    #: What is likelier, if anything is.
    suggested_label: RowLabels | None
    #: "unlikely", "conflict" if an equal text has another label, or "spelling" for a typo.
    reason: str
    #: Those that speak most for the suggested label.
    words: list[str]


class TextConflict(NamedTuple):
    text: str
    #: Each way of labelling it, with its number of rows.
    labels: list[tuple[RowLabels, int]]


class ConfusedLabels(NamedTuple):
    labels: tuple[Label, Label]
    #: How many rows have either, and how many of those are taken for the other.
    rows: int
    confused_rows: int


class RareLabel(NamedTuple):
    label: Label
    rows: int
    #: With twins counted once.
    texts: int


@dataclass(frozen=True)
class Audit:
    """What `tallygram audit` finds. `pandas.DataFrame(audit.rows)` makes a table of the rows."""

    #: Those that are worth a look, or the `top` ones. The likeliest to be wrong comes first.
    rows: list[AuditedRow] = field(repr=False)
    labelled_rows: int
    doubted_rows: int
    #: How many cannot be judged, since no other text has their label.
    unjudged_rows: int
    #: Equal texts with different labels.
    conflicts: list[TextConflict] = field(repr=False)
    #: Pairs of labels that may be one.
    confused_labels: list[ConfusedLabels]
    #: Labels with too few different texts.
    rare_labels: list[RareLabel]


class LabelNames:
    """Turns the caller's labels into the library's strings, and those back again."""

    def __init__(self) -> None:
        self._labels: dict[str, Label] = {}

    def cells(self, labels: Any) -> list[Any]:
        """For each row a name, a list of names, or `None` if it has not been labelled."""
        cells: list[Any] = []
        for position, value in enumerate(map(frames.cell, _inputs.listed(labels))):
            if isinstance(value, list | tuple):
                cells.append([self._name(label, position) for label in value])
            else:
                cells.append(None if value is None or value == "" else self._name(value, position))
        return cells

    def _name(self, value: Any, position: int) -> str:
        label = plain(value, position)
        name = name_of(label)
        self._labels.setdefault(name, label)
        return name

    def restored(self, names: Any) -> Any:
        """For a name, a list of names or `None`."""
        if isinstance(names, list):
            return [self.restored(name) for name in names]
        return self._labels.get(names, names)


def as_rows(
    data: Texts, labels: Any, names: LabelNames, given: Mapping[str, Any]
) -> tuple[Rows, dict[str, Any]]:
    """The rows as the native module takes them, and the keywords that read them."""
    keywords = native_form(given)
    if _inputs.is_frame(data):
        frame: Any = data
        columns = {
            str(name): [frames.cell(value) for value in _inputs.listed(frame[name])]
            for name in _inputs.column_names(frame)
        }
    else:
        source = _inputs.source(data)
        if isinstance(source, tuple):
            source = [text for chunk in source for text in _inputs.listed(chunk)]
        items = [source] if isinstance(source, os.PathLike) else list(source)
        paths = [item for item in items if isinstance(item, os.PathLike)]
        if paths:
            if labels is not None or len(paths) < len(items):
                raise DataError("files bring their own texts and labels, so give only paths")
            return paths, keywords
        columns = {"text": [frames.cell(text) for text in items]}
        keywords["text"] = ["text"]
    if labels is not None:
        column = frames.add_column(columns, "label", names.cells(labels))
        if "label" not in columns:
            columns["label"] = columns.pop(column)
            column = "label"
        keywords["label"] = [column]
    return columns, keywords


def suggest(
    pool: Texts,
    labels: Any = None,
    *,
    labelled: Any = None,
    count: int = 100,
    output: Path | None = None,
    **keywords: "Unpack[LabellingKeywords]",
) -> list[Suggestion]:
    """The rows of `pool` that are most worth labelling next, the best first.

    >>> pool = ["box is late", "Box is late!", "wrong size", "refund me"]
    >>> sorted(chosen.row for chosen in suggest(pool, [None, None, "returns", None]))
    [1, 4]

    `pool` is texts, a data frame, or one or several `pathlib.Path`s. `labels` has `None` for each row
    that has none yet; a frame or a file may have them in a column instead. `labelled` has further
    labelled rows: a frame, paths, or a pair of texts and labels. `output` gets the chosen rows as a
    table to fill in, unless it holds labels.
    """
    given = checked(keywords, LabellingKeywords)
    names = LabelNames()
    rows, reading = as_rows(pool, labels, names, given)
    rounds = None
    if isinstance(labelled, tuple) and len(labelled) == 2 and not isinstance(labelled[0], os.PathLike):
        rounds = as_rows(labelled[0], labelled[1], names, given)
    elif labelled is not None and not (isinstance(labelled, list) and not labelled):
        rounds = as_rows(labelled, None, names, given)
    chosen = json.loads(_native.suggest(rows, rounds, reading | {"count": count, "output": output}))
    return [Suggestion(**row | {"suggested_label": names.restored(row["suggested_label"])}) for row in chosen]


def audit(
    data: Texts,
    labels: Any = None,
    *,
    top: int | None = None,
    output: Path | None = None,
    **keywords: "Unpack[LabellingKeywords]",
) -> Audit:
    """Ranks labelled rows by how likely their labels are, under models that have not seen them.

    >>> texts = ["parcel is late", "late parcel", "no parcel", "bad invoice", "my invoice", "lost parcel"]
    >>> first = audit(texts, [1, 1, 1, 2, 2, 2]).rows[0]
    >>> first.text, first.suggested_label, first.words
    ('lost parcel', 1, ['parcel'])

    `data` is texts with their `labels`, a data frame, or one or several `pathlib.Path`s. `output` gets
    all rows in that order, as a table to correct, unless it holds labels.
    """
    names = LabelNames()
    rows, reading = as_rows(data, labels, names, checked(keywords, LabellingKeywords))
    found = json.loads(_native.audit(rows, reading | {"top": top, "output": output}))

    def restored(fields: dict[str, Any], *keys: str) -> dict[str, Any]:
        return fields | {key: names.restored(fields[key]) for key in keys}

    conflicts = []
    for conflict in found["conflicts"]:
        votes = [(names.restored(label), count) for label, count in conflict["labels"]]
        conflicts.append(TextConflict(conflict["text"], votes))
    return Audit(
        rows=[AuditedRow(**restored(row, "label", "suggested_label")) for row in found["rows"]],
        labelled_rows=found["labelled_rows"],
        doubted_rows=found["doubted_rows"],
        unjudged_rows=found["unjudged_rows"],
        conflicts=conflicts,
        confused_labels=[
            ConfusedLabels(**pair | {"labels": tuple(names.restored(pair["labels"]))})
            for pair in found["confused_labels"]
        ],
        rare_labels=[RareLabel(**restored(rare, "label")) for rare in found["rare_labels"]],
    )
