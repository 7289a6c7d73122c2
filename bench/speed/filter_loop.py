"""Filtering as pipelines do it today. Usage: filter_loop.py LID KENLM MAX_PERPLEXITY IN OUT"""

import json
import sys

import fasttext
import kenlm
import zstandard


def main(identifier: str, model: str, most: str, source: str, output: str) -> None:
    languages, english = fasttext.FastText._FastText(identifier), kenlm.Model(model)
    with (
        zstandard.open(source, "rt", encoding="utf-8") as rows,
        zstandard.open(output, "wt", encoding="utf-8") as kept,
    ):
        for row in rows:
            text = json.loads(row)["text"]
            labels, probabilities = languages.predict(text.replace("\n", " "))
            if labels[0] == "__label__en" and probabilities[0] >= 0.65:
                lines = [line for line in text.encode().split(b"\n") if line.strip()]
                log10, tokens = (
                    sum(map(english.score, lines)),
                    sum(len(line.split()) + 1 for line in lines),
                )
                if 10 ** (-log10 / tokens) <= float(most):
                    kept.write(row)


if __name__ == "__main__":
    main(*sys.argv[1:])
