"""Tables for a notebook to draw. All text is escaped."""

import html
from collections.abc import Iterable
from typing import TypeAlias

#: A row's name and its finished cells.
Row: TypeAlias = tuple[object, list[str]]

BLUE = "86,180,233"
ORANGE = "240,128,60"
#: Text is still readable on a colour of this opacity.
MOST_OPACITY = 0.8
#: Without these classes, a notebook would typeset what stands between dollar signs.
TABLE_START = '<table class="tex2jax_ignore mathjax_ignore">'


def shaded_cell(text: object, strength: float, is_good: bool = True) -> str:
    """A cell whose colour deepens until the size of `strength` is 1."""
    opacity = min(abs(strength), 1) * MOST_OPACITY
    colour = BLUE if is_good else ORANGE
    return f'<td style="background:rgba({colour},{opacity:.2f})">{html.escape(str(text))}</td>'


def heading_cell(name: object) -> str:
    return f"<th>{html.escape(str(name))}</th>"


def table(caption: str, header: Iterable[object], rows: Iterable[Row]) -> str:
    lines = ["".join(map(heading_cell, header))]
    for name, cells in rows:
        lines.append(heading_cell(name) + "".join(cells))
    body = "".join(f"<tr>{line}</tr>" for line in lines)
    return f"{TABLE_START}<caption>{html.escape(caption)}</caption>{body}</table>"
