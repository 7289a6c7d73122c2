"""Generates rows of many classes that are easy to confuse, as the products of a catalogue are.

Classes come in families, which share a topic's words. A class is told from its siblings only by which few of
those it prefers, and by a rare word of its own that a row may lack. The rest of a row is common words.
"""

import itertools
import json
import random
from pathlib import Path

SYLLABLES = [
    first + vowel + last for first in "bdfgklmnprstvz" for vowel in "aeiou" for last in ("", "n", "r")
]
COMMON_WORDS = 5000
CLASSES_PER_FAMILY = 20
WORDS_PER_FAMILY = 24
PREFERRED_WORDS = 4


class Catalogue:
    def __init__(self, classes: int, seed: int) -> None:
        self.random = random.Random(seed)
        self.common = [self.new_word() for _ in range(COMMON_WORDS)]
        self.zipf = list(itertools.accumulate(1 / rank for rank in range(1, COMMON_WORDS + 1)))
        self.topics: list[list[str]] = []
        self.preferred: list[list[str]] = []
        self.names = [self.new_word() for _ in range(classes)]
        for label in range(classes):
            if label % CLASSES_PER_FAMILY == 0:
                self.topics.append([self.new_word() for _ in range(WORDS_PER_FAMILY)])
            self.preferred.append(self.random.sample(self.topics[-1], PREFERRED_WORDS))

    def new_word(self) -> str:
        return "".join(self.random.choices(SYLLABLES, k=self.random.randint(2, 3)))

    def text(self, label: int) -> str:
        words = self.random.choices(self.common, cum_weights=self.zipf, k=self.random.randint(4, 10))
        words += self.random.sample(self.preferred[label], self.random.randint(2, 3))
        words.append(self.random.choice(self.topics[label // CLASSES_PER_FAMILY]))
        if self.random.random() < 0.5:
            words.append(self.names[label])
        self.random.shuffle(words)
        return " ".join(words)

    def write(self, path: Path, rows: int) -> Path:
        """The classes take turns."""
        with path.open("w") as out:
            for row in range(rows):
                label = row % len(self.names)
                out.write(json.dumps({"text": self.text(label), "label": f"class {label}"}) + "\n")
        return path
