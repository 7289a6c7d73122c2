#!/usr/bin/env python3
"""Runs the same jobs with two builds of the command, and lists whatever differs: the exit status,
the printed results and messages, or the bytes of any file written."""

import argparse
import hashlib
import json
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

SMOOTHERS = ["kneser-ney", "mle", "add-k", "witten-bell", "katz", "absolute", "stupid"]
METHODS = ["auto", "svm", "multinomial", "complement", "bernoulli", "lm"]
VARIANTS = [
    "--max-size 100K",
    "--balance weights --feature urls --seed 3",
    "--method multinomial --calibrate --ngrams 1-2 --char-ngrams 2-3",
    "--method multinomial --binary --one-vs-rest --prior uniform",
    "--method complement --balance oversample",
    "--method multinomial --max-size 50K",
    "--method lm --tokenizer chars --order 3 --smoothing witten-bell",
]
SMALL_SETS = ["trec6", "sms-spam"]


def language_model_jobs(folder: Path, is_full: bool) -> Iterator[str]:
    train = folder / ("train.txt.gz" if is_full else "valid.txt.gz")
    test = folder / "test.txt.gz"
    for smoother in SMOOTHERS:
        yield f"lm train {train} --order 4 --smoothing {smoother} -o {smoother}.tgm"
        yield f"lm eval {smoother}.tgm {test} --json"
    yield f"lm train {train} --order 5 --prune 0,1,1 --memory 10M --threads 3 -o pruned.arpa"
    yield f"lm train {train} --order 9 --tokenizer chars --no-boundaries -o chars.tgm"
    yield f"lm train {test} --order 3 --tokenizer words --case lower --compact -o words.tgm"
    yield f"lm train {test} --order 3 -o other.tgm"
    yield "lm convert pruned.arpa -o back.tgm"
    yield "lm convert kneser-ney.tgm --compact -o compact.tgm"
    yield "lm convert compact.tgm -o compact.arpa"
    yield "lm convert kneser-ney.tgm --to kenlm -o probing.bin"
    yield f"lm mix kneser-ney.tgm other.tgm --valid {test} -o mixed.tgm"
    yield "lm prune kneser-ney.tgm --entropy 1e-6 -o entropy.tgm"
    yield "lm prune katz.tgm --max-ngrams 60000 -o fewer.tgm"
    for model in ["back.tgm", "compact.tgm", "probing.bin", "chars.tgm", "words.tgm"]:
        yield f"lm score {model} {test} --json"
        yield f"lm next {model} 'of the' --json"
        yield f"lm generate {model} --top-p 0.9 --seed 2"
        yield f"explain {model} 'the price of the zebra rose' --json"
        yield f"info {model}"
    yield f"lm compare {folder}/valid.txt.gz --valid {test} --json"
    yield f"lm classify --class a=kneser-ney.tgm --class b=other.tgm {test} -o both.csv"
    yield f"filter {test} --perplexity katz.tgm 0 200 -o kept.txt --rejected rest.txt --json"
    yield f"select {train} --like {test} --fraction 0.2 -o like.txt --json"


def classifier_jobs(folder: Path, flags: list[str]) -> Iterator[str]:
    train = folder / "train.jsonl.gz"
    test = folder / "test.jsonl.gz"
    for number, flag in enumerate(flags):
        # Releases differ in the default.
        tokenizer = "" if "--tokenizer" in flag else "--tokenizer words"
        yield f"train {train} {flag} {tokenizer} -o {number}.tgm"
        yield f"predict {number}.tgm {test} --top 2 --json"
        yield f"eval {number}.tgm {test} --json"
        yield f"explain {number}.tgm 'What is the best free prize?' --json"
        yield f"info {number}.tgm --json"


def file_jobs(data: Path) -> Iterator[str]:
    raw = data / "raw"
    sms = data / "classify/sms-spam/test.jsonl.gz"
    inputs = [
        "spam.csv --encoding windows-1252",
        "spam.xlsx",
        "SMSSpamCollection.tsv",
        "ag_news-sample.parquet",
        "goemotions-dev.tsv --text 1 --label 2 --label-separator ,",
        "airline-Tweets.csv --label airline_sentiment --category airline --number retweet_count",
    ]
    for number, name in enumerate(inputs):
        yield f"train {raw}/{name} --method multinomial -o {number}.tgm"
    yield f"train {raw}/{inputs[4]} --tokenizer words -o multi.tgm"
    for name in ["spam.xlsx", "ag_news-sample.parquet", "SMSSpamCollection.tsv"]:
        for ending in ["csv", "jsonl", "json", "parquet"]:
            yield f"predict 0.tgm {raw}/{name} -o {name}.{ending}"
    yield f"update 0.tgm --add {sms} -o updated.tgm"
    yield "merge 0.tgm 1.tgm -o merged.tgm"
    yield f"cv {sms} --folds 3 --tokenizer words --json"
    yield f"cv {sms} --method multinomial --report report.html"
    yield f"filter {sms} --keep 0.tgm spam 0.5 -o spam.jsonl"
    yield f"metrics {data}/examples/newswire-predictions.csv"
    yield f"train {data}/examples/animals.txt -o none.tgm"


def groups(data: Path, is_full: bool) -> dict[str, list[str]]:
    """Each group's jobs run in one folder, in order."""
    methods = [f"--method {method}" for method in METHODS]
    found = {"files": list(file_jobs(data))}
    for name in ["ptb", "wikitext2"] if is_full else ["ptb"]:
        found[name] = list(language_model_jobs(data / "lm" / name, is_full))
    for folder in sorted((data / "classify").iterdir()):
        if folder.name == SMALL_SETS[0]:
            found[folder.name] = list(classifier_jobs(folder, methods + VARIANTS))
        elif is_full or folder.name in SMALL_SETS:
            found[folder.name] = list(classifier_jobs(folder, methods))
    return found


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]


def outcomes(program: Path, jobs: list[str]) -> list[dict[str, str]]:
    results = []
    with tempfile.TemporaryDirectory() as folder:
        seen: set[Path] = set()
        for job in jobs:
            done = subprocess.run([program, *shlex.split(job)], cwd=folder, capture_output=True, input=b"")
            result = {"status": str(done.returncode), "stdout": digest(done.stdout)}
            result["stderr"] = done.stderr.decode(errors="replace")
            for path in sorted(set(Path(folder).iterdir()) - seen):
                result[path.name] = digest(path.read_bytes())
                seen.add(path)
            results.append(result)
    return results


def remembered(program: Path, jobs: list[str], cache: Path | None) -> list[dict[str, str]]:
    if cache is None:
        return outcomes(program, jobs)
    path = cache / digest(repr((program, program.stat().st_mtime, jobs)).encode())
    if not path.exists():
        cache.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(outcomes(program, jobs)))
    return list(json.loads(path.read_text()))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("old", type=Path, help="the earlier build")
    parser.add_argument("new", type=Path, help="the later build")
    parser.add_argument("data", type=Path, help="the data folder")
    parser.add_argument("--full", action="store_true", help="use every data set, not just small ones")
    parser.add_argument("--cache", type=Path, help="a folder in which to keep the earlier build's results")
    args = parser.parse_args()
    same = different = refused = 0
    for jobs in groups(args.data.resolve(), args.full).values():
        olds = remembered(args.old.resolve(), jobs, args.cache)
        news = outcomes(args.new.resolve(), jobs)
        for job, old, new in zip(jobs, olds, news, strict=True):
            refused += old["status"] != "0"
            if old == new:
                same += 1
                continue
            different += 1
            print(f"differs: tallygram {job}")
            for key in sorted(old.keys() | new.keys()):
                if old.get(key) != new.get(key):
                    print(f"  {key}: was {old.get(key)!r}, is {new.get(key)!r}")
    print(f"{same} jobs give the same results and {different} differ; the earlier build refuses {refused}")
    sys.exit(different > 0)


if __name__ == "__main__":
    main()
