"""Sentences of film reviews, as a speech model hears them."""

import hashlib
import random
import re
from collections import Counter
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from harness.workbench import PEERS, TALLYGRAM, WORK, output_of

FOLDER = WORK / "speech"
#: torch and Piper have a Python of their own, since the other peers need older libraries.
PACKAGES = ["flashlight-text", "kaldilm", "piper-tts", "torch", "torchaudio", "transformers"]
#: Eight to sixteen words, with nothing that could be read aloud in several ways.
SPEAKABLE = re.compile(r"[A-Z][a-z']*(,? [A-Za-z][a-z']*){7,15}[.?!]")
NAME = re.compile(r"(?<= )[A-Z][a-z]{3,}(?=[ ,.?!])")


class Utterance(NamedTuple):
    words: list[str]
    log_probabilities: NDArray[np.float32]


def run_with_torch(script: str, *arguments: str | float | Path) -> str:
    """Runs a script of this folder."""
    python, complete = FOLDER / "bin" / "python", FOLDER / ".complete"
    if not complete.exists():
        output_of(PEERS / "python", "-m", "venv", FOLDER)
        output_of(python, "-m", "pip", "install", *PACKAGES)
        complete.touch()
    return output_of(python, Path(__file__).with_name(script), *arguments)


def write_prose(reviews: list[str], path: Path) -> Path:
    path.write_text("\n\n".join(reviews).replace("<br />", "\n"), encoding="utf-8")
    return path


def speakable_sentences(prose: Path) -> list[str]:
    """In a random order."""
    sentences = output_of(TALLYGRAM, "prepare", prose, "--split-sentences").split("\n")
    chosen = sorted(set(filter(SPEAKABLE.fullmatch, sentences)))
    random.Random(0).shuffle(chosen)
    return chosen


def names_in(sentences: list[str], prose: Path, other_words: set[str]) -> dict[str, str]:
    """Names that are not among the other words, each with a sentence of its own.

    A name has a capital within its sentence, and recurs in the prose, which few misspellings do."""
    occurrences = Counter(NAME.findall(prose.read_text(encoding="utf-8")))
    sentence_of: dict[str, str] = {}
    for sentence in sentences:
        names = [name for name in NAME.findall(sentence) if name.upper() not in other_words]
        if len(names) == 1 and occurrences[names[0]] > 1:
            sentence_of.setdefault(names[0].upper(), sentence)
    return sentence_of


def words_of(sentence: str) -> list[str]:
    return re.findall(r"[A-Z]+(?:'[A-Z]+)*", sentence.upper())


def heard(sentences: list[str]) -> list[Utterance]:
    """The first time, this takes about a second for each."""
    text = "\n".join(sentences)
    path = FOLDER / f"{hashlib.sha256(text.encode()).hexdigest()}.npz"
    if not path.exists():
        path.with_suffix(".txt").write_text(text)
        run_with_torch("acoustics.py", path.with_suffix(".txt"), path)
    arrays = np.load(path).values()
    return [Utterance(words_of(sentence), array) for sentence, array in zip(sentences, arrays, strict=True)]
