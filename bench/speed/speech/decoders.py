"""Decoders, which find the words of utterances with a language model's help."""

import itertools
import json
import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyctcdecode
from huggingface_hub import hf_hub_download
from nltk import edit_distance

from harness.workbench import tallygram
from speed.speech.utterances import FOLDER, Utterance, run_with_torch

LM_WEIGHTS, WORD_BONUSES = [0.3, 0.5, 0.8, 1.2], [0.0, 1.5]
MARKERS = {"<s>", "</s>", "<unk>"}

#: The words of each utterance.
Transcripts = list[list[str]]
Decoder = Callable[[list[Utterance], Path], Transcripts]


def alphabet() -> Path:
    return Path(hf_hub_download("facebook/wav2vec2-base-960h", "vocab.json"))


def words_in(model: Path) -> set[str]:
    listed = tallygram("lm", "next", model, "", "--top", 10**7)["next"]
    return {entry["word"] for entry in listed} - MARKERS


def error_rate(utterances: list[Utterance], transcripts: Transcripts) -> float:
    """In percent."""
    pairs = zip(utterances, transcripts, strict=True)
    errors: int = sum(edit_distance(utterance.words, words) for utterance, words in pairs)
    return 100 * errors / sum(len(utterance.words) for utterance in utterances)


@dataclass(frozen=True)
class Pyctcdecode:
    lm_weight: float
    word_bonus: float
    hotwords: Sequence[str] = ()

    def __call__(self, utterances: list[Utterance], model: Path | None) -> Transcripts:
        # It would doubt an alphabet with labels such as <s>, each time.
        logging.getLogger("pyctcdecode.alphabet").setLevel(logging.ERROR)
        ids = json.loads(alphabet().read_text())
        labels = sorted(ids, key=ids.get)
        if model is None:
            decoder = pyctcdecode.build_ctcdecoder(labels)
        else:
            weights = self.lm_weight, self.word_bonus
            decoder = pyctcdecode.build_ctcdecoder(labels, str(model), words_in(model), *weights)
        texts = [decoder.decode(each.log_probabilities, hotwords=self.hotwords) for each in utterances]
        decoder.cleanup()
        return [text.split() for text in texts]


def tuned_pyctcdecode(utterances: list[Utterance], model: Path) -> Pyctcdecode:
    grid = itertools.starmap(Pyctcdecode, itertools.product(LM_WEIGHTS, WORD_BONUSES))
    return min(grid, key=lambda decode: error_rate(utterances, decode(utterances, model)))


def torchaudio(utterances: list[Utterance], model: Path) -> Transcripts:
    lexicon, recording = FOLDER / "lexicon.txt", FOLDER / "recording.npz"
    lexicon.write_text("".join(f"{word} {' '.join(word)} |\n" for word in sorted(words_in(model))))
    np.savez(recording, *(utterance.log_probabilities for utterance in utterances))
    text = run_with_torch("other_decoders.py", "torchaudio", model, lexicon, alphabet(), recording)
    return [line.split() for line in text.splitlines()]
