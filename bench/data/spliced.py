"""Generates any amount of new text from a real one, by joining short runs of its words at random.

Most n-grams that span a joint are new, so their number grows with the text as a real corpus's does.
"""

import json
from collections.abc import Iterator
from pathlib import Path

import numpy as np

MEAN_RUN_WORDS = 4
RUNS_PER_PIECE = 200_000
WORDS_PER_ROW = 230


def pieces(text: bytes, seed: int) -> Iterator[bytes]:
    """Endless pieces of whole words, each with the space or line end that follows it in `text`."""
    content = np.frombuffer(text, np.uint8)
    word_starts = np.flatnonzero((content == ord(" ")) | (content == ord("\n"))) + 1
    random = np.random.default_rng(seed)
    while True:
        first_words = random.integers(len(word_starts) - 1, size=RUNS_PER_PIECE)
        end_words = first_words + random.geometric(1 / MEAN_RUN_WORDS, RUNS_PER_PIECE)
        starts = word_starts[first_words]
        lengths = word_starts[np.minimum(end_words, len(word_starts) - 1)] - starts
        shifts = np.repeat(starts - (lengths.cumsum() - lengths), lengths)
        yield content[shifts + np.arange(len(shifts))].tobytes()


def write_text(source: Path, size: int, path: Path) -> None:
    with path.open("wb") as out:
        for piece in pieces(source.read_bytes(), seed=1):
            out.write(piece)
            if out.tell() >= size:
                return


def write_rows(texts: list[str], labels: list[str], size: int, path: Path) -> None:
    """Each label's rows are spliced from its own texts, and stand together."""
    names = sorted(set(labels))
    with path.open("w", encoding="utf-8") as out:
        for number, name in enumerate(names, 1):
            own = " ".join(text for text, label in zip(texts, labels, strict=True) if label == name)
            for piece in pieces(own.encode(), seed=number):
                words = piece.decode().split(" ")
                for first in range(0, len(words), WORDS_PER_ROW):
                    row = {"text": " ".join(words[first : first + WORDS_PER_ROW]), "label": name}
                    out.write(json.dumps(row) + "\n")
                if out.tell() >= size * number // len(names):
                    break
