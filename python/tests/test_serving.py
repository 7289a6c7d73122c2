"""A classifier in service: the none-label, the note on drift, and a result for every row."""

import logging
import pickle

import numpy as np
import pytest

import tallygram
from tallygram import Classifier


@pytest.mark.parametrize("labels", [["a", "b", "other"], [1, 2, -1], ["a", "b", "[none]"]])
def test_the_none_label_is_no_class(labels, tmp_path):
    classifier = Classifier("multinomial", none_label=labels[2]).fit(["x", "y", "z"], labels)
    classifier.save(tmp_path / "model.tgm")
    for model in classifier, tallygram.load(tmp_path / "model.tgm"), pickle.loads(pickle.dumps(classifier)):
        assert model.get_params()["none_label"] == labels[2]
        assert model.classes_.tolist() == labels[:2]
        assert model.predict(["x", "z"]).tolist() == [labels[0], None]
        # A word has 2/4 in its own class, and 1/4 in each other.
        assert model.predict_proba(["x", "z"]) == pytest.approx(np.array([[0.5, 0.25], [0.25, 0.25]]))
        assert model.score(["x", "z", "z", "y"], [labels[0], labels[2], labels[1], labels[2]]) == 0.5


def test_a_part_of_the_data_may_lack_the_none_label_or_have_no_other():
    whole = Classifier("multinomial", none_label="other").fit(["x", "y", "z"], ["a", "b", "other"])
    with pytest.warns(tallygram.TallygramWarning, match="every row"):
        parts = [
            Classifier("multinomial", none_label="other").partial_fit(texts, labels)
            for texts, labels in [(["z"], ["other"]), (["x", "y"], ["a", "b"])]
        ]
    assert Classifier.merge(parts).id == whole.id
    with pytest.raises(tallygram.TallygramError, match="none_label"):
        Classifier("multinomial", none_label="other").fit(["x", "y"], ["a", "b"])


def test_a_changed_batch_gets_a_note(examples, caplog):
    classifier = Classifier().fit(examples / "tickets-train.csv")
    with caplog.at_level(logging.INFO, "tallygram"):
        classifier.predict(examples / "tickets-test.csv")
        assert "differ" not in caplog.text
        classifier.predict([f"meine Bestellung {number} fehlt" for number in range(100)])
    assert 'new words are "bestellung"' in caplog.text


def test_every_row_gets_an_answer(tmp_path):
    classifier = Classifier("multinomial").fit(["x", "y"], [1, 2])
    path = tmp_path / "rows.jsonl"
    path.write_text('{"key": 7, "text": "y"}\n\n{"key": "b", "text": []}\n')
    good, blank, bad = classifier.answer(path, id="key", answer_bad_rows=True)
    assert good == {"id": 7, "label": 2, "probability": pytest.approx(2 / 3)}
    assert list(blank) == ["error"]
    assert bad["id"] == "b" and "line 3" in bad["error"]
    with pytest.raises(tallygram.TallygramError, match="line 3"):
        classifier.answer(path)
