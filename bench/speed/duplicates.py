"""Removing near duplicates: its speed against a script on rensa, what it finds, and its memory."""

import json
import random
import sys
from functools import partial
from pathlib import Path

from harness.timing import Cost, race, ratio_head, ratio_row, require, run, table_head, table_row, warm
from harness.workbench import TALLYGRAM, WORK, labelled
from speed.dedup_loop import PLAIN, WORDS

SIMILARITY = 0.8
PAIRS = 2000
MANY_ROWS = 5_000_000
#: The least and the greatest similarity of each kind of planted pair.
RANGES = [(0.9, 0.92), (0.8, 0.82), (0.68, 0.7)]


def dedup(source: Path, output: Path) -> Cost:
    return run(TALLYGRAM, "dedup", source, "--similarity", SIMILARITY, "-o", output, "--temp-dir", WORK)


def lines_of(path: Path) -> list[bytes]:
    return path.read_bytes().splitlines()


def imdb_reviews() -> list[str]:
    return labelled("imdb", "train")[0] + labelled("imdb", "test")[0]


def speed(repeats: int) -> None:
    reviews = imdb_reviews()
    source, ours, theirs = (WORK / f"dedup-{name}.jsonl" for name in ("imdb", "ours", "theirs"))
    rows = (json.dumps({"id": number, "text": text}) + "\n" for number, text in enumerate(reviews))
    source.write_text("".join(rows), "utf-8")
    warm(source)
    loop = partial(run, sys.executable, Path(__file__).with_name("dedup_loop.py"), SIMILARITY, source, theirs)
    costs = race(partial(dedup, source, ours), loop, repeats)
    kept, expected = set(lines_of(ours)), set(lines_of(theirs))
    dropped = len(reviews) - len(kept)
    require(
        len(kept ^ expected) < dropped / 10, "the same rows, but for those that the peer's estimate errs on"
    )
    ratio_head()
    ratio_row(
        f"dedup --similarity {SIMILARITY} on imdb's {len(reviews):,} reviews", "a script on rensa", *costs
    )
    print(f"\nWe drop {dropped} rows, and differ on {len(kept ^ expected)}.")


def runs(words: list[str]) -> set[tuple[str, ...]]:
    return set(zip(*(words[start:] for start in range(WORDS)), strict=False))


def altered(words: list[str], least: float, most: float, draw: random.Random) -> list[str] | None:
    """The words with some replaced at random, if that brings their similarity into the range."""
    copy, own = list(words), runs(words)
    while True:
        copy[draw.randrange(len(copy))] = f"x{draw.getrandbits(40)}"
        changed = runs(copy)
        similarity = len(own & changed) / len(own | changed)
        if similarity < most:
            return copy if similarity >= least else None


def planted_pairs(reviews: list[str]) -> None:
    source, output = WORK / "dedup-planted.txt", WORK / "dedup-ours.txt"
    source.write_text("".join(text.lower().translate(PLAIN) + "\n" for text in reviews if text.isascii()))
    # Reviews that are alike already would be taken for planted pairs.
    run(TALLYGRAM, "dedup", source, "--format", "text", "--similarity", 0.3, "-o", output)
    originals = [line.decode().split() for line in lines_of(output)[: 4 * PAIRS]]
    draw = random.Random(0)
    table_head("Similarity of the planted pairs", "Pairs", f"Dropped at {SIMILARITY}")
    for least, most in RANGES:
        attempts = (altered(words, least, most, draw) for words in originals if len(words) > WORDS)
        copies = [copy for copy in attempts if copy][:PAIRS]
        source.write_text("".join(" ".join(words) + "\n" for words in originals + copies))
        dedup(source, output)
        dropped = len(originals) + len(copies) - len(lines_of(output))
        table_row(f"{least} to {most}", f"{len(copies):,}", f"{dropped / len(copies):.2%}")


def memory(reviews: list[str]) -> None:
    source, output = WORK / "dedup-many.txt", WORK / "dedup-ours.txt"
    words = " ".join(reviews[:5000]).split()
    draw = random.Random(0)
    with source.open("w", encoding="utf-8") as rows:
        for _ in range(MANY_ROWS):
            # Three phrases of eight words, so that no two rows are alike and many share a part.
            starts = [draw.randrange(len(words) - 8) for _ in range(3)]
            rows.write(" ".join([word for start in starts for word in words[start : start + 8]]) + "\n")
    cost = dedup(source, output)
    table_head("Rows of 24 words", "Memory a row")
    table_row(f"{MANY_ROWS:,}", f"{(cost.peak_bytes or 0) / MANY_ROWS:.0f} bytes")
    source.unlink()
    output.unlink()


def recall_and_memory(_repeats: int) -> None:
    """Neither depends on what else the machine is doing."""
    reviews = imdb_reviews()
    planted_pairs(reviews)
    memory(reviews)
