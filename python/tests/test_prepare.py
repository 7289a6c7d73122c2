"""Splitting sentences, and spelling them in a decoder's alphabet."""

import json
import pickle
import string

import pytest

import tallygram
from tallygram import LanguageModel

LABELS = ["<pad>", "|", "'", *string.ascii_uppercase]
PROSE = "Dr. Zoë isn\N{RIGHT SINGLE QUOTATION MARK}t\nin. Call at 5, please.\n"
SENTENCES = ["DR ZOE ISN'T IN", "CALL AT <unk> PLEASE"]


def test_prose_and_its_alphabet_may_be_files_or_in_memory(tmp_path, caplog):
    prose, vocab = tmp_path / "prose.txt", tmp_path / "vocab.json"
    numbers = {label: number for number, label in enumerate(LABELS)}
    prose.write_text(PROSE, "utf-8")
    vocab.write_text(json.dumps(numbers))
    with caplog.at_level("INFO", "tallygram"):
        for texts, alphabet in [(prose, vocab), ([PROSE], str(vocab)), ([PROSE], LABELS), (prose, numbers)]:
            assert tallygram.prepare(texts, split_sentences=True, alphabet=alphabet) == SENTENCES
    assert "1 of 8 words" in caplog.text
    with pytest.raises(tallygram.TallygramError, match="no letters"):
        tallygram.prepare([PROSE], alphabet=["<pad>"])


def test_a_model_keeps_its_preparation_and_an_arpa_file_is_given_it(tmp_path):
    model = LanguageModel.train([PROSE], order=2, split_sentences=True, alphabet=LABELS)
    expected = LanguageModel.train(SENTENCES, order=2).score("\n".join(SENTENCES))
    model.save(tmp_path / "lm.arpa")
    arpa = tallygram.load(tmp_path / "lm.arpa", split_sentences=True, alphabet=LABELS)
    for same in (model, arpa, pickle.loads(pickle.dumps(model))):
        assert same.score(PROSE) == pytest.approx(expected, abs=1e-4)
        assert tallygram.prepare([PROSE], as_model=same) == SENTENCES
    with pytest.raises(tallygram.SettingError, match="not both"):
        tallygram.prepare([PROSE], as_model=model, case="lower")
