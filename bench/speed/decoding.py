"""Decodes made-up speech with the real pyctcdecode. Usage: decoding.py kenlm|tallygram MODEL TEXT ROWS

It prints the transcripts and the seconds that decoding took, as JSON.
"""

import json
import sys
import time
from pathlib import Path

import numpy as np

ALPHABET = [" ", *"abcdefghijklmnopqrstuvwxyz", ""]


def main(module: str, model: str, text: str, rows: str) -> None:
    if module == "tallygram":
        import tallygram.compat

        tallygram.compat.install()
    import pyctcdecode

    lines, draw = Path(text).read_text().splitlines(), np.random.default_rng(0)
    decoder = pyctcdecode.build_ctcdecoder(
        ALPHABET, model, sorted({word for line in lines for word in line.split()})
    )
    utterances = []
    for line in lines[: int(rows)]:
        frames = [
            frame for letter in line.strip() if letter in ALPHABET for frame in (ALPHABET.index(letter), -1)
        ]
        logits = draw.normal(0, 1.6, (len(frames), len(ALPHABET)))
        logits[np.arange(len(frames)), frames] += 8
        utterances.append(logits)
    start = time.perf_counter()
    transcripts = [decoder.decode(logits, beam_width=30) for logits in utterances]
    print(json.dumps({"transcripts": transcripts, "seconds": time.perf_counter() - start}))


if __name__ == "__main__":
    main(*sys.argv[1:])
