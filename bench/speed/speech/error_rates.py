"""Word error rates with our models and with KenLM's of the same size, and the names that boosting recovers.

The language models learn from imdb's training reviews. A tenth of those is held out to choose pyctcdecode's
weights, for KenLM's largest model, and the sentences that are judged come from the test reviews.
"""

import random
import re
from dataclasses import replace
from pathlib import Path

from harness.timing import require, run, table_head, table_row
from harness.workbench import PEERS, TALLYGRAM, Argument, labelled, output_of, tallygram
from speed.speech.decoders import (
    Decoder,
    Pyctcdecode,
    alphabet,
    error_rate,
    torchaudio,
    tuned_pyctcdecode,
    words_in,
)
from speed.speech.utterances import (
    FOLDER,
    Utterance,
    heard,
    names_in,
    run_with_torch,
    speakable_sentences,
    write_prose,
)

KENLM_CUTOFFS = ["0 1 1", "0 3 3", "0 10 10"]
VALID_SENTENCES, TEST_SENTENCES = 100, 400
#: Enough for 50 of each kind to be missed.
NAMES_SPOKEN = {"names": 140, "new names": 80}
NAMES_BOOSTED = 50
#: The default, and the factor that found the most names of the held-out reviews.
FACTORS = [10, 10_000]

TRAIN, NAMES = FOLDER / "train.txt", FOLDER / "names.txt"


def preparing() -> list[Argument]:
    return [TRAIN, "--split-sentences", "--alphabet", alphabet()]


def kenlm_trie(cutoffs: str) -> Path:
    """KenLM gets the text as we prepare it."""
    prepared, arpa = FOLDER / "prepared.txt", FOLDER / "kenlm.arpa"
    trie = FOLDER / f"kenlm {cutoffs}.bin"
    run(TALLYGRAM, "prepare", *preparing(), stdout=prepared)
    estimating: list[Argument] = ["-o", 3, "-S", "1G", "--skip_symbols", "--prune", *cutoffs.split()]
    run(PEERS / "lmplz", *estimating, stdin=prepared, stdout=arpa)
    run(PEERS / "build_binary", "-S", "1G", "-q", 8, "-b", 8, "-a", 22, "trie", arpa, trie)
    return trie


def our_trie(size: int, *flags: Argument) -> Path:
    """It lasts until the next one is made."""
    trie = FOLDER / "ours.bin"
    form: list[Argument] = ["--max-size", size, "--to", "kenlm-trie", "--compact"]
    tallygram("lm", "train", *preparing(), "--order", 3, "--unknown", "skip", *form, *flags, "-o", trie)
    return trie


def comparing(test: list[Utterance], peers: list[Path], decode: Pyctcdecode) -> None:
    print(f"\n{decode}. Without a language model: {error_rate(test, decode(test, None)):.2f}.")
    table_head("KenLM's `--prune`", "Size", "Word error rate with ours", "With KenLM's")
    for cutoffs, peer in zip(KENLM_CUTOFFS, peers, strict=True):
        size = peer.stat().st_size
        rates = [f"{error_rate(test, decode(test, model)):.2f}" for model in (our_trie(size), peer)]
        table_row(cutoffs, f"{size / 2**20:.1f} MB", *rates)


def boosting(
    title: str, spoken: dict[str, Utterance], test: list[Utterance], size: int, decode: Decoder
) -> None:
    """`spoken` has an utterance for each name."""
    plain = our_trie(size)
    pairs = zip(spoken, decode(list(spoken.values()), plain), strict=True)
    names = [name for name, words in pairs if name not in words][:NAMES_BOOSTED]
    others = [utterance for utterance in test if not set(utterance.words) & set(names)]

    def outcome(decode: Decoder, model: Path) -> str:
        transcripts = decode([spoken[name] for name in names] + others, model)
        found = sum(name in words for name, words in zip(names, transcripts[: len(names)], strict=True))
        return f"{found}; {error_rate(others, transcripts[len(names) :]):.2f}"

    cells = [outcome(decode, plain)]
    cells.append(outcome(replace(decode, hotwords=names), plain) if isinstance(decode, Pyctcdecode) else "-")
    for factor in FACTORS:
        NAMES.write_text("".join(f"{name}\t{factor}\n" for name in names))
        cells.append(outcome(decode, our_trie(size, "--phrases", NAMES)))
    table_row(f"{len(names)} {title}", *cells)


def check_kaldi(words: set[str]) -> None:
    symbols, arpa = FOLDER / "symbols.txt", FOLDER / "ours.arpa"
    listed = ["<eps>", *sorted(words), "<unk>", "#0", "<s>", "</s>"]
    symbols.write_text("".join(f"{word} {number}\n" for number, word in enumerate(listed)))
    limits: list[Argument] = ["--vocabulary", symbols, "--unknown", "skip", "--max-ngrams", 200_000]
    output_of(TALLYGRAM, "lm", "train", *preparing(), "--order", 3, *limits, "-o", arpa)
    grammar = run_with_torch("other_decoders.py", "kaldi", arpa, symbols)
    arcs = [line.split("\t") for line in grammar.splitlines() if line.count("\t") >= 3]
    require(words <= {listed[int(arc[2])] for arc in arcs}, "every word in Kaldi's grammar")
    print("\nKaldi's arpa2fst makes a grammar with every word of our ARPA file.")


def main(_repeats: int) -> None:
    FOLDER.mkdir(exist_ok=True)
    reviews = labelled("imdb", "train")[0]
    random.Random(0).shuffle(reviews)
    held_out = len(reviews) // 10
    write_prose(reviews[held_out:], TRAIN)
    valid_prose = write_prose(reviews[:held_out], FOLDER / "valid.txt")
    test_prose = write_prose(labelled("imdb", "test")[0], FOLDER / "test.txt")
    sentences = speakable_sentences(test_prose)
    test = heard(sentences[:TEST_SENTENCES])

    peers = [kenlm_trie(cutoffs) for cutoffs in KENLM_CUTOFFS]
    tuned = tuned_pyctcdecode(heard(speakable_sentences(valid_prose)[:VALID_SENTENCES]), peers[0])
    comparing(test, peers, tuned)

    size = peers[0].stat().st_size
    known_words = words_in(our_trie(size))
    # A name is never written in small letters, and a new one is not in the model.
    common_words = {word.upper() for word in re.findall(r"\b[a-z]+\b", TRAIN.read_text(encoding="utf-8"))}
    decoders: dict[str, Decoder] = {"pyctcdecode": tuned, "torchaudio": torchaudio}
    table_head(
        "Names found; error rate on other sentences",
        "Not boosted",
        "`hotwords`",
        *(f"Factor {factor:,}" for factor in FACTORS),
    )
    for kind, other_words in {"names": common_words, "new names": known_words}.items():
        sentence_of = names_in(sentences, test_prose, other_words)
        names = list(sentence_of)[: NAMES_SPOKEN[kind]]
        spoken = dict(zip(names, heard([sentence_of[name] for name in names]), strict=True))
        for decoder_name, decode in decoders.items():
            boosting(f"{kind}, {decoder_name}", spoken, test, size, decode)
    check_kaldi(known_words)
