"""Gives our files to torchaudio and Kaldi, and prints what they make of them.

Usage: other_decoders.py torchaudio MODEL LEXICON ALPHABET RECORDING
       other_decoders.py kaldi ARPA SYMBOLS
"""

import json
import sys
from pathlib import Path

import kaldilm
import numpy as np
import torch
from torchaudio.models.decoder import ctc_decoder

#: The default of 50 loses names whose first letters are heard badly.
BEAM = 200


def with_torchaudio(model: str, lexicon: str, alphabet: str, recording: str) -> None:
    """Prints a transcript on each line."""
    ids = json.loads(Path(alphabet).read_text())
    decoder = ctc_decoder(lexicon, sorted(ids, key=ids.get), model, beam_size=BEAM, blank_token="<pad>")
    for log_probabilities in np.load(recording).values():
        [[best]] = decoder(torch.from_numpy(log_probabilities)[None])
        print(*best.words)


def with_kaldi(arpa: str, symbols: str) -> None:
    """Prints the grammar's arcs, with the numbers of their words."""
    print(kaldilm.arpa2fst(arpa, disambig_symbol="#0", read_symbol_table=symbols))


if __name__ == "__main__":
    if sys.argv[1] == "torchaudio":
        with_torchaudio(*sys.argv[2:])
    else:
        with_kaldi(*sys.argv[2:])
