"""Errors, warnings and notes in Python's terms."""

import errno
import logging

import pytest

import tallygram
from tallygram import Classifier, DataError, LanguageModel, SettingError, TallygramWarning


def test_an_error_names_keywords_with_their_values():
    with pytest.raises(SettingError, match="drop no_boundaries=True or"):
        LanguageModel.train(["a b"], 2, smoothing="add-k", no_boundaries=True)
    with pytest.raises(SettingError, match="^method='lm' .* max_size=; lower order=, or"):
        Classifier("lm", max_size="1M").fit(["a", "b"], ["x", "y"])


def test_a_warning_names_a_keyword_that_works(tmp_path):
    table = tmp_path / "tags.csv"
    table.write_text("text,label\n" + 'red,a\nround,b\nred round,"a,b"\n' * 4)
    with pytest.warns(TallygramWarning, match="pass label_separator=','"):
        Classifier("multinomial").fit(table)
    assert Classifier("multinomial", label_separator=",").fit(table).classes_.tolist() == ["a", "b"]


def test_a_note_names_a_keyword(caplog):
    with caplog.at_level(logging.INFO, "tallygram"):
        Classifier("multinomial").fit(["common"] * 50 + ["rare"] * 5, ["a"] * 50 + ["b"] * 5)
    assert "try balance='weights'" in caplog.text


def test_a_setting_that_does_not_suit_a_file_is_a_data_error(examples, tmp_path):
    with pytest.raises(DataError, match="choose another temp_dir="):
        LanguageModel.train(["a"], temp_dir=tmp_path / "nowhere")
    with pytest.raises(DataError, match="holds the label"):
        Classifier(label="label", category="label").fit(examples / "tickets-train.csv")


def test_the_systems_error_is_the_cause(tmp_path):
    with pytest.raises(tallygram.MissingFileError) as caught:
        tallygram.load(tmp_path / "nothing")
    assert type(caught.value.__cause__) is FileNotFoundError
    assert caught.value.__cause__.errno == errno.ENOENT

    with pytest.raises(tallygram.MissingFileError) as caught:
        LanguageModel.train(["a"]).save(tmp_path / "nowhere" / "model.tgm")
    assert type(caught.value.__cause__) is FileNotFoundError

    with pytest.raises(SettingError) as caught:
        LanguageModel.train(["a"], order=0)
    assert caught.value.__cause__ is None
