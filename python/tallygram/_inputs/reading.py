"""The keywords that say how to read a file. Every call that reads one takes them all."""

from collections.abc import Iterable, Mapping
from typing import Any, TypedDict

from tallygram._inputs import name, names

HEADER_WORDS = {"yes": True, "no": False}


class Reading(TypedDict, total=False):
    """The command's flags of these names. Whatever is not given is recognised from the file."""

    text: str | int | Iterable[str | int] | None
    format: str | None
    separator: str | None
    quote: str | None
    header: bool | str | None
    sheet: str | int | None
    encoding: str | None
    skip_bad_rows: bool


class LabelledReading(Reading, total=False):
    """Those for a file that has labels too."""

    label: str | int | Iterable[str | int] | None
    label_separator: str | None
    weight: str | int | None
    multi_label: bool
    allow_unique_labels: bool


def checked(given: Mapping[str, Any], form: Any = Reading) -> dict[str, Any]:
    """The keywords that a call got beyond its own, which must be those of `form`."""
    if unknown := given.keys() - form.__optional_keys__:
        raise TypeError(f"got an unexpected keyword argument {min(unknown)!r}")
    return dict(given)


def native_form(given: Mapping[str, Any]) -> dict[str, Any]:
    """The keywords, with those of reading as the native module takes them."""
    header = given.get("header")
    return dict(given) | {
        "text": names(given.get("text")),
        "label": names(given.get("label")),
        "weight": name(given.get("weight")),
        "sheet": name(given.get("sheet")),
        "header": HEADER_WORDS.get(header.lower(), header) if isinstance(header, str) else header,
    }
