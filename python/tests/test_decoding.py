"""Boosting phrases, completing words and rescoring lists."""

import math

import pandas
import pytest

from tallygram import DataError, Index, LanguageModel, SettingError

ANIMALS = ["red fox runs", "red hen sits", "red fox sits", "old hen runs"]
LISTS = {
    "clip": [7, 7, 8],
    "text": ["old hen sits", "red fox sits", "fox red"],
    "score": [-1.0, -1.5, -2.0],
    "truth": ["red fox sits", "red fox sits", "fox red"],
}


@pytest.fixture
def model():
    return LanguageModel.train(ANIMALS, 2, smoothing="mle", case="lower")


def test_phrases_come_as_lines_factors_or_a_file(tmp_path):
    model = LanguageModel.train(ANIMALS)
    path = tmp_path / "names.txt"
    path.write_text("zorvex plus\t50\nowl\n")
    boosted = model.boost(path)
    assert "zorvex" in boosted and "zorvex" not in model
    assert boosted.next_words("red zorvex", top=1)[0].word == "plus"
    for phrases in (str(path), ["zorvex plus\t50", "owl"], {"zorvex plus": 50, "owl": 10}):
        assert model.boost(phrases).id == LanguageModel.train(ANIMALS, phrases=phrases).id == boosted.id
    with pytest.raises(SettingError, match="factor"):
        model.boost({"owl": 0})
    with pytest.raises(SettingError, match="phrases cannot be"):
        model.boost([3])


def test_a_prefix_narrows_the_next_words(model):
    assert model.next_words("red", prefix="H") == [("hen", pytest.approx(1 / 3))]
    assert model.next_words("red", prefix="") == model.next_words("red")
    assert [next.word for next in Index.build(ANIMALS).next_words("red", prefix="h").next] == ["hen"]


def test_a_model_has_the_words_that_it_would_know(model):
    assert "fox" in model and "Fox" in model
    assert not any(word in model for word in ("owl", "<unk>", "red fox", "", None, 3))


def test_an_unfinished_sentence_has_no_end(model):
    assert model.score("red fox") == -math.inf
    assert model.score("red fox", no_end=True) == pytest.approx(math.log10(0.5))
    assert model.score_batch(["red fox"], no_end=True) == pytest.approx([math.log10(0.5)])
    assert model.perplexity_batch(["red fox"], no_end=True) == pytest.approx([math.sqrt(2)])


def test_lists_are_rescored_from_columns_a_frame_or_a_file(model, tmp_path):
    frame = pandas.DataFrame(LISTS)
    frame.to_json(tmp_path / "lists.jsonl", orient="records", lines=True)
    for lists in (LISTS, frame, tmp_path / "lists.jsonl"):
        first, second = model.rescore(lists, group="clip", score="score").best
        assert (first.group, first.text, first.row) == (7, "red fox sits", 2)
        assert first.total_score == pytest.approx(-1.5 + math.log(0.25))
        assert second.log10_probability == -math.inf

    learned = model.rescore(frame, group="clip", score="score", truth="truth", output=tmp_path / "best.csv")
    assert (learned.word_error_rate, learned.word_error_rate_before) == (0, 2 / 5)
    assert pandas.read_csv(tmp_path / "best.csv")["text"].tolist() == ["red fox sits", "fox red"]
    with pytest.raises(DataError, match="group="):
        model.rescore(frame, group="utterance")
