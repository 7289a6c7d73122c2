"""Other programs' models and the filtering of a corpus, against those programs."""

import json
import os
import random
import sys
from functools import partial
from pathlib import Path

import zstandard

from harness.timing import (
    Cost,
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
from harness.workbench import PEERS, TALLYGRAM, WORK, Argument, kenlm_lines, labelled, tallygram, unpacked
from speed import lm

LID, ENGLISH = PEERS.parent / "lid.176.ftz", WORK / "english.bin"
LEAST_ENGLISH, MOST_PERPLEXITY = 0.65, 1000


def identification(repeats: int) -> None:
    text, ours, theirs = WORK / "languages.txt", WORK / "ours.tsv", WORK / "theirs.txt"
    text.write_text(
        "".join(line.replace("\n", " ") + "\n" for line in labelled("langid-lingua", "train")[0]),
        "utf-8",
    )
    costs = race(
        partial(run, TALLYGRAM, "predict", LID, text, "--threads", 1, stdout=ours),
        partial(run, "fasttext", "predict", LID, text, stdout=theirs),
        5 * repeats,
    )
    labels = ["__label__" + line.split("\t")[0] for line in ours.read_text().splitlines()]
    require(labels == theirs.read_text().split(), "the same labels")
    ratio_row("lid.176.ftz on 59,313 sentences, one thread", "fasttext predict", *costs)


def documents() -> list[str]:
    """200 MB of rows, none repeated: the big corpus in runs of lines, and other languages."""
    lines, foreign = (
        lm.TRAIN.read_text("utf-8").split("\n"),
        labelled("langid-lingua", "train")[0],
    )
    texts = ["\n".join(part[at : at + 12]) for part in (foreign, lines) for at in range(0, len(part), 12)]
    texts += labelled("imdb", "train")[0]
    random.Random(0).shuffle(texts)
    rows, size = [], 0
    for number, text in enumerate(texts):
        rows.append(json.dumps({"id": number, "text": text}, ensure_ascii=False) + "\n")
        if (size := size + len(rows[-1].encode())) >= 200e6:
            break
    return rows


def unpack(path: Path) -> set[bytes]:
    with zstandard.open(path) as rows:
        return set(rows.read().splitlines())


def packed(rows: list[str], name: str) -> Path:
    path = WORK / f"{name}.jsonl.zst"
    path.write_bytes(zstandard.compress("".join(rows).encode()))
    return path


def train_english() -> None:
    texts = [unpacked("lm/wikitext2/train.txt"), unpacked("classify/imdb/test.jsonl")]
    run(TALLYGRAM, "lm", "train", *texts, "--to", "kenlm", "-o", ENGLISH)
    warm(ENGLISH)


def filtering(repeats: int) -> None:
    rows = documents()
    source, tenth = packed(rows, "web"), packed(rows[::10], "tenth")
    ours, theirs = WORK / "ours.jsonl.zst", WORK / "theirs.jsonl.zst"
    train_english()

    def tallygram_filter(path: Path, output: Path, slack: float = 1) -> Cost:
        tests: list[Argument] = [
            "--keep",
            LID,
            "en",
            LEAST_ENGLISH / slack,
            "--perplexity",
            ENGLISH,
            0,
            MOST_PERPLEXITY * slack,
        ]
        return run(TALLYGRAM, "filter", path, *tests, "-o", output)

    loop = partial(
        run,
        sys.executable,
        Path(__file__).with_name("filter_loop.py"),
        LID,
        ENGLISH,
        MOST_PERPLEXITY,
        source,
        theirs,
    )
    costs = race(partial(tallygram_filter, source, ours), loop, repeats)
    kept, expected = unpack(ours), unpack(theirs)
    for slack, holds in [(1.0004, expected.issubset), (0.9996, expected.issuperset)]:
        tallygram_filter(source, ours, slack)
        require(holds(unpack(ours)), "the same rows, but for those within rounding of a threshold")
    ratio_row(
        f"filter 200 MB of jsonl.zst, {os.cpu_count()} threads",
        "a Python loop over fasttext and kenlm",
        *costs,
    )
    memory = megabytes(tallygram_filter(tenth, ours).peak_bytes)
    print(f"\nOf {len(rows):,} rows, {len(kept):,} are kept, and we differ on {len(kept ^ expected)}.")
    print(f"A tenth of the input takes {memory}.")


def selection() -> None:
    hidden, valid, test = (
        kenlm_lines(unpacked(f"lm/wikitext2/{split}.txt")) for split in ("train", "valid", "test")
    )
    draw = random.Random(0)
    lines = hidden.split("\n") + draw.sample(lm.TRAIN.read_text("utf-8").split("\n"), 500_000)
    draw.shuffle(lines)
    paths = {name: WORK / f"{name}.txt" for name in ("pool", "valid", "test", "words", "selected", "random")}
    for name, text in [
        ("pool", "\n".join(lines)),
        ("valid", valid),
        ("test", test),
        ("words", "\n".join(sorted(set(valid.split())))),
    ]:
        paths[name].write_text(text, "utf-8")
    tallygram(
        "select",
        paths["pool"],
        "--like",
        paths["valid"],
        "--fraction",
        0.05,
        "-o",
        paths["selected"],
    )
    size, drawn = len(paths["selected"].read_text("utf-8").split()), []
    while size > 0:
        drawn.append(lines.pop())
        size -= len(drawn[-1].split())
    paths["random"].write_text("\n".join(drawn), "utf-8")
    table_head("Trained on", "Perplexity on wikitext2's test set")
    for name, title in [
        ("selected", "the 5% of rows that `select` keeps"),
        ("random", "as many words in random rows"),
    ]:
        tallygram(
            "lm",
            "train",
            paths[name],
            "--order",
            3,
            "--vocabulary",
            paths["words"],
            "-o",
            lm.SCRATCH,
        )
        table_row(title, f"{tallygram('lm', 'eval', lm.SCRATCH, paths['test'])['perplexity']:.1f}")


def main(repeats: int) -> None:
    lm.build_corpus()
    ratio_head()
    identification(repeats)
    filtering(repeats)
    selection()
