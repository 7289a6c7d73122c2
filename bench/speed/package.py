"""The Python package against the command, and under a real decoder against KenLM's module."""

import json
import sys
from functools import partial
from pathlib import Path
from typing import Any

import tallygram
from harness.timing import Cost, call, race, ratio_head, ratio_row, require, run
from harness.workbench import TALLYGRAM, WORK, kenlm_lines, labelled, output_of, unpacked
from speed import lm


def decoded(module: str, model: Path, rows: int) -> Any:
    text = WORK / "utterances.txt"
    text.write_text(kenlm_lines(unpacked("lm/ptb/test.txt")))
    return json.loads(
        output_of(sys.executable, Path(__file__).with_name("decoding.py"), module, model, text, rows)
    )


def decoder_model() -> Path:
    run(TALLYGRAM, "lm", "train", unpacked("lm/ptb/train.txt"), "--to", "kenlm", "-o", WORK / "ptb.bin")
    return WORK / "ptb.bin"


def main(repeats: int) -> None:
    ratio_head()
    model, results = decoder_model(), set()

    def decode(module: str) -> Cost:
        found = decoded(module, model, 20)
        results.add(tuple(found["transcripts"]))
        return Cost(found["seconds"])

    costs = race(partial(decode, "tallygram"), partial(decode, "kenlm"), 5 * repeats)
    require(len(results) == 1, "the same transcripts")
    ratio_row("pyctcdecode on `compat.kenlm`", "on kenlm", *costs)

    path, texts, test = WORK / "python.tgm", labelled("imdb", "test")[0], unpacked("classify/imdb/test.jsonl")
    for method in ("auto", "multinomial"):
        run(TALLYGRAM, "train", unpacked("classify/imdb/train.jsonl"), "--method", method, "-o", path)
        costs = race(
            partial(call, lambda: tallygram.load(path).predict(texts)),
            partial(run, TALLYGRAM, "predict", path, test),
            7 * repeats,
        )
        ratio_row(f"`load` and `predict` on a list, imdb, {method}", "the command", *costs)

    lm.build_corpus()
    text = lm.scoring_text()
    lines = text.read_text("utf-8").split("\n")[:-1]
    lm.train(path, text=unpacked("lm/wikitext2/train.txt"))
    costs = race(
        partial(call, lambda: tallygram.load(path).score_batch(lines)),
        partial(run, TALLYGRAM, "lm", "score", path, text),
        7 * repeats,
    )
    ratio_row("`load` and `score_batch` on a list, 3.6M tokens", "the command", *costs)
