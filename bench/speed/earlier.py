"""The benchmark's jobs against an earlier build of our own, to see that a change slowed none.

It needs no peers, so it takes minutes where the whole benchmark takes hours."""

import os
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from harness.peers import SETS
from harness.timing import Cost, ratio_head, ratio_row, run
from harness.workbench import PEERS, TALLYGRAM, WORK, Argument, unpacked
from speed import default, filtering, lm

#: A job's title and arguments. "{}" in an argument stands for a file name's part that is the build's own.
Job = tuple[str, list[Argument]]
#: A short job is repeated until the two builds together have taken about so long.
LEAST_SECONDS = 4


def language_model_jobs() -> Iterator[Job]:
    lm.build_corpus()
    text = lm.scoring_text()
    model, arpa, compact, probing = (WORK / f"{{}}.{end}" for end in ("tgm", "arpa", "small", "bin"))
    line = WORK / "line.txt"
    line.write_text("this is one line of text\n")
    yield "train order 5", ["lm", "train", lm.TRAIN, "-o", model]
    yield "the same with `--memory 500M`", ["lm", "train", lm.TRAIN, "--memory", "500M", "-o", model]
    yield "train order 5 to ARPA", ["lm", "train", lm.TRAIN, "-o", arpa]
    yield "load that ARPA file, and save the model", ["lm", "convert", arpa, "-o", WORK / "{}.copy"]
    yield "make it compact", ["lm", "convert", model, "--compact", "-o", compact]
    yield "write KenLM's file", ["lm", "convert", model, "--to", "kenlm", "-o", probing]
    yield "score, one thread", ["lm", "eval", model, text, "--threads", 1]
    yield "the same, two threads", ["lm", "eval", model, text, "--threads", 2]
    yield "the same, KenLM's file, one thread", ["lm", "eval", probing, text, "--threads", 1]
    yield "the same, `--compact`, one thread", ["lm", "eval", compact, text, "--threads", 1]
    yield "open the model and score one line", ["lm", "score", model, line]
    yield "open it and list the next words", ["lm", "next", model, "one of the"]


def classifier_jobs() -> Iterator[Job]:
    model = WORK / "{}.classifier"
    train, test = (unpacked(f"classify/imdb/{split}.jsonl") for split in ("train", "test"))
    yield "naive Bayes on imdb, train", ["train", train, "--method", "multinomial", "-o", model]
    yield "naive Bayes on imdb, predict", ["predict", model, test]
    for name in SETS:
        yield f"train on {name}", ["train", unpacked(f"classify/{name}/train.jsonl"), "-o", model]
        if name in default.PREDICTED:
            test = unpacked(f"classify/{name}/test.jsonl")
            yield f"predict {name}, one thread", ["predict", model, test, "--threads", 1]


def filter_jobs() -> Iterator[Job]:
    lm.build_corpus()
    identifier = PEERS.parent / "lid.176.ftz"
    languages = unpacked("classify/langid-lingua/train.jsonl")
    yield "lid.176.ftz, one thread", ["predict", identifier, languages, "--threads", 1]
    source = filtering.packed(filtering.documents(), "web")
    filtering.train_english()
    conditions: list[Argument] = ["--keep", identifier, "en", filtering.LEAST_ENGLISH]
    conditions += ["--perplexity", filtering.ENGLISH, 0, filtering.MOST_PERPLEXITY]
    yield "filter 200 MB of jsonl.zst", ["filter", source, *conditions, "-o", WORK / "{}.jsonl.zst"]


def cost_of(program: Path, name: str, arguments: list[Argument]) -> Cost:
    return run(program, *(str(argument).replace("{}", name) for argument in arguments))


def compare(jobs: Iterator[Job], repeats: int) -> None:
    """Gives each build's best round, since whatever else the machine does can only add time."""
    earlier = Path(os.environ["EARLIER_TALLYGRAM"])
    ratio_head()
    for title, arguments in jobs:
        ours: list[Cost] = []
        theirs: list[Cost] = []
        while len(ours) < repeats or sum(cost.seconds for cost in ours + theirs) < LEAST_SECONDS:
            ours.append(cost_of(TALLYGRAM, "later", arguments))
            theirs.append(cost_of(earlier, "earlier", arguments))
        best = partial(min, key=lambda cost: cost.seconds)
        ratio_row(title, "the earlier build", best(ours), best(theirs), digits=2)


PARTS = {
    "earlier-lm": lambda repeats: compare(language_model_jobs(), repeats),
    "earlier-classify": lambda repeats: compare(classifier_jobs(), repeats),
    "earlier-filter": lambda repeats: compare(filter_jobs(), repeats),
}
