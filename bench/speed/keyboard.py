"""A keyboard's questions to an open model: how long one takes, and how many keystrokes the answers save."""

import statistics
import string
from functools import partial
from pathlib import Path

import tallygram
from harness.timing import call, require, table_head, table_row, warm
from harness.workbench import TALLYGRAM, WORK, output_of, unpacked
from speed.lm import BIG, TRAIN

SUGGESTIONS = 3
#: How many words of the test text are typed.
TYPED_WORDS = 5000
MARKERS = ("</s>", "<unk>")

#: A word, after the text before it in its sentence.
Typed = tuple[str, str]


def typed_words(text: Path, order: int) -> list[Typed]:
    typed = []
    for line in text.read_text(encoding="utf-8").splitlines():
        words = line.split()
        for position, word in enumerate(words):
            if word not in MARKERS:
                typed.append((" ".join(words[max(position - order, 0) : position]), word))
        if len(typed) >= TYPED_WORDS:
            break
    return typed[:TYPED_WORDS]


def keystrokes(model: tallygram.LanguageModel, before: str, word: str) -> int:
    """The letters typed until the word is offered, and one key to take it or for the space."""
    for letters in range(len(word)):
        likeliest = model.next_words(before, SUGGESTIONS + len(MARKERS), prefix=word[:letters])
        if word in [next.word for next in likeliest if next.word not in MARKERS][:SUGGESTIONS]:
            return letters + 1
    return len(word) + 1


def time_row(job: str, model: tallygram.LanguageModel, questions: list[tuple[str, str | None]]) -> None:
    milliseconds = []
    for before, prefix in questions:
        milliseconds.append(
            1000 * call(partial(model.next_words, before, SUGGESTIONS, prefix=prefix)).seconds
        )
    slow = statistics.quantiles(milliseconds, n=100, method="inclusive")[-1]
    times = (statistics.median(milliseconds), statistics.mean(milliseconds), slow)
    table_row(job, len(questions), *(f"{time:.3f} ms" for time in times))


def measure(train: Path, test: Path, order: int) -> None:
    path = WORK / "keyboard.tgm"
    output_of(TALLYGRAM, "lm", "train", train, "--order", order, "-o", path)
    warm(path)
    model = tallygram.load(path)
    assert isinstance(model, tallygram.LanguageModel)
    first = call(partial(model.next_words, prefix="a"))
    print(f"\n{sum(model.ngram_counts):,} n-grams and {model.ngram_counts[0]:,} words")
    print(f"The first question with a prefix, which sorts the words, takes {1000 * first.seconds:.0f} ms")

    typed = typed_words(test, order)
    table_head("Question, from Python", "Asked", "Median", "Mean", "99th percentile")
    time_row("each word's first letter", model, [(before, word[0]) for before, word in typed])
    time_row("an empty prefix", model, [(before, "") for before, _ in typed])
    commonest = model.words()[3:13]
    hardest: list[tuple[str, str | None]] = [
        (word, letter) for word in commonest for letter in string.ascii_lowercase
    ]
    time_row("a to z, after the 10 commonest words", model, hardest)
    time_row("no prefix, which scores every word", model, [(before, None) for before, _ in typed[:100]])

    for before, word in typed[:5]:
        every = model.next_words(before, model.ngram_counts[0])
        starting = [next for next in every if next.word.startswith(word[0]) and next.word not in MARKERS]
        found = model.next_words(before, SUGGESTIONS, prefix=word[0])
        require(found == starting[:SUGGESTIONS], "the best of all words that start so")
    used = sum(keystrokes(model, before, word) for before, word in typed)
    unaided = sum(len(word) + 1 for _, word in typed)
    print(
        f"\n{SUGGESTIONS} suggestions save {1 - used / unaided:.1%} of the keystrokes of {len(typed):,} words"
    )
    path.unlink()


def main(_repeats: int) -> None:
    measure(TRAIN, BIG / "test.txt", 5)


def on_ptb(_repeats: int) -> None:
    measure(unpacked("lm/ptb/train.txt"), unpacked("lm/ptb/test.txt"), 3)
