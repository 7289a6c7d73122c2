"""A language model's vocabulary, and a size to fit."""

import pytest

import tallygram
from tallygram import LanguageModel

LINES = [" ".join(f"w{(n * n + 31 * at) % (7 + 100 * at)}" for at in range(10)) for n in range(1500)]


@pytest.mark.parametrize(
    ("to", "compact"), [(None, False), (None, True), ("arpa", False), ("kenlm", False), ("kenlm-trie", True)]
)
def test_save_writes_the_file_that_the_size_was_for(tmp_path, to, compact):
    form = {"max_size": "60K", "to": to, "compact": compact}
    for model in (LanguageModel.train(LINES, **form), LanguageModel.train(LINES).prune(**form)):
        model.save(tmp_path / "model")
        assert 0.97 <= (tmp_path / "model").stat().st_size / (60 * 1024) <= 1
        assert tallygram.load(tmp_path / "model").ngram_counts == model.ngram_counts


def test_words_and_ngrams_are_limited():
    model = LanguageModel.train(LINES, max_vocabulary=50, unknown="skip", max_ngrams=200)
    assert model.ngram_counts[0] == 53
    assert sum(model.ngram_counts) == 200
    assert model.score("zq") < model.score("w1")


def test_refusals_name_the_keywords():
    with pytest.raises(tallygram.TallygramError, match="max_vocabulary"):
        LanguageModel.train(LINES, max_size="2K")
    with pytest.raises(tallygram.SettingError, match="compact"):
        LanguageModel.train(LINES, max_size="60K", to="arpa", compact=True)
    with pytest.raises(tallygram.SettingError, match="max_size"):
        LanguageModel.train(LINES).prune(max_ngrams=2000, to="arpa")


def test_changing_a_model_within_little_memory_gives_the_same_bytes(tickets, saved, tmp_path):
    model = LanguageModel.train(LINES + tickets[0])
    other = LanguageModel.train(tickets[0][:100], order=3)
    model.save(tmp_path / "m.arpa")
    for change in [
        lambda **limits: model.prune(max_ngrams=20_000, **limits),
        lambda **limits: LanguageModel.mix([model, other], **limits),
        lambda **limits: model.boost(["zorvex"], **limits),
        lambda **limits: tallygram.load(tmp_path / "m.arpa", **limits),
    ]:
        assert saved(change(memory="1M", temp_dir=tmp_path)) == saved(change())
        with pytest.raises(OSError, match="temp_dir"):
            change(memory="1M", temp_dir=tmp_path / "absent")


def test_a_sparse_confusion_matrix_has_the_cells_that_are_not_zero():
    figures = tallygram.evaluate(["a", "a", "a", "b"], ["a", "a", "b", "b"], sparse_confusion=True)
    assert figures.confusion == {"labels": ["a", "b"], "cells": [[0, 0, 2], [0, 1, 1], [1, 1, 1]]}
