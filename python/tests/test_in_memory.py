"""Frames, pickles and batches, which pass through no file."""

import datetime
import json
import pickle
import tempfile

import pandas as pd
import pytest

import tallygram
from tallygram import Classifier, DataError, LanguageModel, _native

ROWS = {
    "body": ["red fox", "red hen", "old fox", None],
    "subject": ["hi", None, "ho", "hen"],
    "sender": [2**64 - 1, True, 2**70, datetime.date(2020, 1, 2)],
    "sent": [1.5, None, 300.0, 7.0],
}
LABELS = ["fox", "hen", "fox", "hen"]
COLUMNS = {"text": ["subject", "body"], "category": "sender", "number": "sent"}


@pytest.fixture
def no_temporary_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path / "absent"))
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "absent"))


def test_a_frame_gives_the_model_of_its_rows_in_a_file(no_temporary_folder, tmp_path, saved):
    weights = [1.0, 2.0, 0.5, 1.0]
    columns = ROWS | {"(label)": LABELS, "(weight)": weights}
    table = tmp_path / "rows.jsonl"
    with table.open("w") as file:
        for values in zip(*columns.values(), strict=True):
            print(json.dumps(dict(zip(columns, values, strict=True)), default=str), file=file)
    of_file = Classifier("multinomial", label="(label)", weight="(weight)", **COLUMNS).fit(table)

    frame = pd.DataFrame(ROWS)
    of_frame = Classifier("multinomial", **COLUMNS).fit(frame, LABELS, sample_weight=weights)
    assert saved(of_frame) == saved(of_file)
    assert of_frame.predict_proba(frame).tolist() == of_file.predict_proba(table).tolist()
    assert of_frame.predict(frame[:0]).tolist() == []


@pytest.mark.parametrize(
    ("cell", "message"),
    [
        (None, "position 1 is missing"),
        ("\ud800", "position 1 has a lone surrogate"),
        ({"a": 1}, "position 1 is a dictionary"),
        (["a"], "row 2.* a list"),
    ],
)
def test_a_bad_cell_of_a_frame_is_named(cell, message):
    frame = pd.DataFrame({"text": ["a", cell], "other": [1, 2]}, dtype=object)
    with pytest.raises(DataError, match=message):
        Classifier("multinomial").fit(frame, ["x", "y"])


def test_a_pickle_needs_no_temporary_folder(no_temporary_folder, tickets, saved):
    for model in (Classifier("multinomial").fit(*tickets), LanguageModel.train(tickets[0])):
        assert saved(pickle.loads(pickle.dumps(model))) == saved(model)


def test_a_pickle_of_a_kenlm_model_keeps_how_text_is_prepared(tmp_path):
    original = LanguageModel.train(["red fox", "red hen"], 2)
    original.save(tmp_path / "model.bin", "kenlm")
    model = tallygram.load(tmp_path / "model.bin", case="lower")
    for _ in range(2):
        model = pickle.loads(pickle.dumps(model))
        assert model.score("RED Fox") == pytest.approx(original.score("red fox"))


def test_a_pickle_in_the_form_of_release_0_1_0_loads(saved):
    """It calls `_files.of_bytes` with a file's bytes and keywords, and then sets the attributes."""
    content = saved(LanguageModel.train(["hot tea"] * 3 + ["hot soup"], 2, smoothing="mle"))
    handle = b"ctallygram._files\nof_bytes\n(B" + len(content).to_bytes(4, "little") + content + b"}tR"
    model = pickle.loads(
        b"\x80\x03ctallygram._language_model\nLanguageModel\n)\x81}V_handle\n" + handle + b"sb."
    )
    assert 10 ** model.score("hot tea") == pytest.approx(0.75)


@pytest.mark.parametrize("count", [0, 1, 5000])
@pytest.mark.parametrize("threads", [1, 3])
def test_a_batch_of_any_size_keeps_its_order(count, threads):
    texts = [("hot tea", "hot soup", "hot tea")[row % 3] for row in range(count)]
    model = LanguageModel.train(["hot tea"] * 3 + ["hot soup"], 2, smoothing="mle")
    expected = [0.75 if text == "hot tea" else 0.25 for text in texts]
    assert 10 ** model.score_batch(texts, threads=threads) == pytest.approx(expected)
    classifier = Classifier("multinomial", threads=threads).fit(["tea", "soup"], ["hot tea", "hot soup"])
    assert classifier.predict(texts).tolist() == texts


def test_the_library_says_which_models_merge():
    assert _native.can_merge({"method": "complement", "balance": "weights"})
    for keywords in [{"method": "SVM"}, {"calibrate": True}, {"max_size": "1M"}, {"balance": "oversample"}]:
        assert not _native.can_merge({"method": "multinomial"} | keywords)
    with pytest.raises(tallygram.SettingError, match="count-based"):
        Classifier("SVM").partial_fit(["a", "b"], [0, 1])
