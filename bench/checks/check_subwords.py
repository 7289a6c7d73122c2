"""Subword tokenisers, against the libraries that trained them."""

import json
import tempfile
import unittest
from collections.abc import Callable
from pathlib import Path

import sentencepiece
import tokenizers

from harness.words import ccnet
from harness.workbench import TALLYGRAM, labelled, output_of, tallygram


class Subwords(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        texts = labelled("imdb", "test")[0][:500] + ["ﬁve ２ Ünï  çödé", "我爱你 😡 мир किताब"]
        self.lines = [" ".join(text.replace("<", "").split()) for text in texts]

    def assert_same_pieces(self, file: Path, pieces: Callable[[str], list[str]], *flags: str) -> None:
        """Two models of order 3 are the same only if nearly all pieces and their order are."""
        raw, split, model = (self.folder / name for name in ("raw.jsonl", "split.txt", "m.arpa"))
        raw.write_text("".join(json.dumps({"text": line}) + "\n" for line in self.lines))
        split.write_text("".join(" ".join(pieces(line)) + "\n" for line in self.lines), "utf-8")
        tallygram("lm", "train", raw, "--tokenizer", file, *flags, "--order", 3, "-o", model)
        expected = self.folder / "expected.arpa"
        output_of(TALLYGRAM, "lm", "train", split, "--order", 3, "-o", expected)
        self.assertTrue(model.read_bytes() == expected.read_bytes())

    def test_sentencepiece(self) -> None:
        for kind in ("unigram", "bpe"):
            with self.subTest(kind=kind):
                sentencepiece.SentencePieceTrainer.train(
                    sentence_iterator=iter(self.lines[:200]),
                    model_prefix=self.folder / kind,
                    model_type=kind,
                    vocab_size=1000,
                    byte_fallback=kind == "bpe",
                    minloglevel=2,
                )
                file = self.folder / f"{kind}.model"
                self.assert_same_pieces(
                    file, sentencepiece.SentencePieceProcessor(str(file)).encode_as_pieces
                )

    def test_ccnet_normalisation_comes_first(self) -> None:
        sentencepiece.SentencePieceTrainer.train(
            sentence_iterator=iter(self.lines[:200]),
            model_prefix=self.folder / "sp",
            vocab_size=1000,
            minloglevel=2,
        )
        encoder = sentencepiece.SentencePieceProcessor(str(self.folder / "sp.model"))
        self.lines += ["Ça coûte １２,５０ €—«vraiment»…\nLigne\t2．Fin。"]
        self.assert_same_pieces(
            self.folder / "sp.model",
            lambda line: encoder.encode_as_pieces(ccnet(line)),
            "--normalize",
            "ccnet",
        )

    def test_tokenizer_json(self) -> None:
        file = self.folder / "tokenizer.json"
        for kind in (tokenizers.ByteLevelBPETokenizer, tokenizers.BertWordPieceTokenizer):
            with self.subTest(kind=kind):
                tokenizer = kind()
                tokenizer.train_from_iterator(self.lines[:200], vocab_size=1000, show_progress=False)
                tokenizer.save(str(file))
                pieces = {
                    line: tokenizer.encode(line, add_special_tokens=False).tokens for line in self.lines
                }
                self.assert_same_pieces(file, pieces.__getitem__)
