"""The corpus index against tokengrams, on the big corpus."""

import filecmp
import random
from collections import Counter
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from harness.timing import (
    Cost,
    call,
    median,
    megabytes,
    race,
    ratio_head,
    ratio_row,
    require,
    run,
    table_head,
    table_row,
    warm,
)
from harness.workbench import TALLYGRAM, WORK, Argument, tallygram
from speed.lm import TRAIN, build_corpus

INDEX, SCRATCH = WORK / "big.tgi", WORK / "scratch.tgi"
TOKEN_IDS, PEER_INDEX = WORK / "tokengrams.bin", WORK / "tokengrams.idx"
PHRASES, COUNTS, REPEATED = (WORK / f"index-{name}.txt" for name in ("phrases", "counts", "repeated"))

PHRASE_COUNT = 200_000
PHRASE_WORDS = 5
COMMON_WORD = b"the"
#: The peer knows nothing of rows, so this id follows each.
ROW_END = 0


def write_token_ids(lines: list[bytes]) -> dict[bytes, int]:
    """Writes the corpus as the peer takes it, and returns each word's id."""
    ids = {b"</s>": ROW_END}
    tokens: list[int] = []
    for line in lines:
        tokens.extend([ids.setdefault(word, len(ids)) for word in line.split()])
        tokens.append(ROW_END)
    np.array(tokens, dtype=np.uint32).tofile(TOKEN_IDS)
    return ids


def write_phrases(lines: list[bytes]) -> list[list[bytes]]:
    """Phrases from random places in the corpus, so that every search runs to its end."""
    chance = random.Random(0)
    phrases: list[list[bytes]] = []
    while len(phrases) < PHRASE_COUNT:
        words = chance.choice(lines).split()
        if len(words) >= PHRASE_WORDS:
            start = chance.randrange(len(words) - PHRASE_WORDS + 1)
            phrases.append(words[start : start + PHRASE_WORDS])
    PHRASES.write_bytes(b"".join(b" ".join(phrase) + b"\n" for phrase in phrases))
    return phrases


def build(output: Path, *flags: Argument, text: Path = TRAIN) -> Cost:
    output.unlink(missing_ok=True)
    warm(text)
    return run(TALLYGRAM, "index", text, *flags, "-o", output)


def build_peer(words: int) -> Cost:
    from tokengrams import MemmapIndex

    PEER_INDEX.unlink(missing_ok=True)
    warm(TOKEN_IDS)
    return call(lambda: MemmapIndex.build(str(TOKEN_IDS), str(PEER_INDEX), vocab=words, verbose=False))


def searching(peer: Any, phrases: list[list[int]], repeats: int) -> None:
    """Our time is the whole command's, with reading and writing, and the peer's only that of its calls."""
    counts: list[int] = []

    def count_in_peer() -> None:
        counts[:] = [peer.count(phrase) for phrase in phrases]

    ours = partial(run, TALLYGRAM, "search", INDEX, "--top", 0, "--threads", 1, stdin=PHRASES, stdout=COUNTS)
    costs = race(ours, partial(call, count_in_peer), 3 * repeats)
    require(list(map(int, COUNTS.read_text().split())) == counts, "the same counts")
    ratio_row(f"`search`, {PHRASE_COUNT:,} five-word phrases, one thread", "count", *costs)


def next_words(peer: Any, ids: dict[bytes, int], repeats: int) -> None:
    """Both sides are called from Python."""
    from tallygram import load

    ours = partial(load(INDEX).next_words, COMMON_WORD.decode(), 10, order=2)
    theirs = partial(peer.count_next, [ids[COMMON_WORD]])
    counts = Counter(dict(zip(ids, theirs(), strict=True)))
    found = {next.word.encode(): next.count for next in ours().next}
    require(found == dict(counts.most_common(10)), "the same next words")
    costs = race(partial(call, ours), partial(call, theirs), 7 * repeats)
    ratio_row(f"the ten likeliest words after `{COMMON_WORD.decode()}`", "count_next", *costs)


def own_figures(plain: Cost, lines: list[bytes], repeats: int) -> None:
    tokens = tallygram("info", INDEX)["tokens"]
    table_head("Job", "Time", "Memory")

    def add_row(job: str, costs: list[Cost]) -> None:
        cost = median(costs)
        table_row(job, f"{1000 * cost.seconds:,.0f} ms", megabytes(cost.peak_bytes))

    add_row("`index`", [plain])
    bounded = [build(SCRATCH, "--memory", "300M", "--temp-dir", WORK) for _ in range(repeats)]
    require(filecmp.cmp(INDEX, SCRATCH, shallow=False), "the same bytes within any memory")
    add_row("the same with `--memory 300M`", bounded)
    for shape, rows in [("in as many rows", len(lines)), ("in one row", 1)]:
        REPEATED.write_text(("la " * (tokens // rows) + "\n") * rows)
        add_row(f"one repeated word, {shape}", [build(SCRATCH, text=REPEATED) for _ in range(repeats)])
    warm(INDEX)
    for command in (["search"], ["lm", "next"], ["explain"]):
        costs = [run(TALLYGRAM, *command, INDEX, "one of the") for _ in range(5 * repeats)]
        add_row(f"open the cached index, and `{' '.join(command)}` once", costs)
    held_out = TRAIN.with_name("test.txt")
    costs = [run(TALLYGRAM, "overlap", INDEX, held_out) for _ in range(repeats)]
    add_row(f"`overlap` of {len(held_out.read_bytes().split()):,} held-out tokens", costs)

    sizes = [INDEX.stat().st_size, TOKEN_IDS.stat().st_size + PEER_INDEX.stat().st_size]
    table_head("Index", "Size", "Bytes for each token")
    for name, size in zip(["ours", "tokengrams, with its token ids"], sizes, strict=True):
        table_row(name, megabytes(size), f"{size / tokens:.2f}")


def main(repeats: int) -> None:
    from tokengrams import MemmapIndex

    build_corpus()
    lines = TRAIN.read_bytes().splitlines()
    ids = write_token_ids(lines)
    phrases = [[ids[word] for word in phrase] for phrase in write_phrases(lines)]
    ratio_head()
    ours, theirs = race(partial(build, INDEX), partial(build_peer, len(ids)), repeats)
    ratio_row("`index`, from the text", "tokengrams, from token ids", ours, theirs)
    peer = MemmapIndex(str(TOKEN_IDS), str(PEER_INDEX), vocab=len(ids))
    warm(INDEX, TOKEN_IDS, PEER_INDEX)
    searching(peer, phrases, repeats)
    next_words(peer, ids, repeats)
    own_figures(ours, lines, repeats)
    for path in (SCRATCH, REPEATED, TOKEN_IDS, PEER_INDEX):
        path.unlink()
