"""Removing near duplicates as pipelines do it with rensa. Usage: dedup_loop.py SIMILARITY IN OUT"""

import json
import string
import sys

from rensa import RMinHash, RMinHashLSH

HASHES, BANDS, WORDS = 128, 16, 5
PLAIN = str.maketrans(dict.fromkeys(string.punctuation, " ") | {"'": ""})


def shingles(text: str) -> list[str]:
    words = text.lower().translate(PLAIN).split()
    return [" ".join(words[start : start + WORDS]) for start in range(max(len(words) - WORDS + 1, 1))]


def main(similarity: str, source: str, output: str) -> None:
    index = RMinHashLSH(threshold=float(similarity), num_perm=HASHES, num_bands=BANDS)
    sketches: list[RMinHash] = []
    with open(source, encoding="utf-8") as rows, open(output, "w", encoding="utf-8") as kept:
        for row in rows:
            sketch = RMinHash(num_perm=HASHES, seed=0)
            sketch.update(shingles(json.loads(row)["text"]))
            if all(sketch.jaccard(sketches[other]) < float(similarity) for other in index.query(sketch)):
                index.insert(len(sketches), sketch)
                sketches.append(sketch)
                kept.write(row)


if __name__ == "__main__":
    main(*sys.argv[1:])
