"""Thresholds, renamed labels, notes and comparisons, in Python."""

import json
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import tallygram
from tallygram import Classifier, LanguageModel, load
from tallygram.compat import fasttext

FASTTEXT = Path(__file__).parents[2] / "crates/tallygram/tests/fixtures/fasttext/dense.bin"
TEXTS = ["red fox", "red hen", "tall oak"]


def bayes(labels=("fox", "hen", "tree"), **keywords):
    return Classifier("multinomial", **keywords).fit(TEXTS, labels)


def test_a_threshold_survives_saving(tmp_path, command):
    # "oak" is twice as likely under "tree" as under each other class, which gives it 1/2.
    texts = ["oak", "tall tall oak oak oak oak"]
    model = bayes(min_probability=0.9)
    model.save(tmp_path / "m.tgm")
    loaded = load(tmp_path / "m.tgm")
    assert loaded.min_probability == 0.9
    for copy in (model, loaded, pickle.loads(pickle.dumps(loaded))):
        assert copy.predict(texts).tolist() == [None, "tree"]
    facts = json.loads(command("info", tmp_path / "m.tgm", "--json"))
    assert (facts["min_probability"], facts["id"]) == (0.9, model.id)

    assert loaded.set_params(min_probability=None).predict(texts).tolist() == ["tree", "tree"]
    loaded.save(tmp_path / "m.tgm")
    assert load(tmp_path / "m.tgm").predict(texts).tolist() == ["tree", "tree"]


def test_merged_labels_keep_their_type_and_add_their_probabilities(tmp_path):
    original = bayes([1, 2, 3])
    merged = original.adjust(rename={1: 7, 2: 7}, note="two animals")
    merged.save(tmp_path / "m.tgm")
    for model in (merged, load(tmp_path / "m.tgm"), pickle.loads(pickle.dumps(merged))):
        assert (model.classes_.tolist(), model.note) == ([3, 7], "two animals")
        assert model.predict_proba(["red"])[0] == pytest.approx([1 / 5, 4 / 5])
        assert model.explain("red").classes[0].label == 7
        assert model.score(TEXTS, [1, 7, 2]) == model.evaluate(TEXTS, [1, 7, 2]).accuracy == 2 / 3
    assert original.classes_.tolist() == [1, 2, 3]
    assert merged.partial_fit(["grey owl"], [7]).predict(["owl"]).tolist() == [7]
    with pytest.raises(tallygram.DataError, match="several types"):
        original.adjust(rename={1: "fox"})


def test_an_indicator_matrix_keeps_the_order_of_its_columns():
    labels = pd.DataFrame({"fox": [1, 0, 0], "hen": [0, 1, 0], "tree": [0, 0, 1]})
    original = bayes(labels)
    merged = original.adjust(rename={"fox": "wild", "hen": "wild"})
    assert merged.classes_.tolist() == ["wild", "tree"]
    fox, hen, tree = original.predict_proba(["red hen"])[0]
    assert merged.predict_proba(["red hen"])[0].tolist() == [max(fox, hen), tree]


def test_only_restricts_the_choice():
    model = bayes()
    assert model.predict(["red fox"], only=["hen", "tree"]).tolist() == ["hen"]
    assert model.predict_proba(["red fox"], only=["hen", "tree"])[0] == pytest.approx([0, 2 / 3, 1 / 3])
    assert model.set_params(min_probability=0.7).predict(["red fox"], only=["hen", "tree"]).tolist() == [None]
    with pytest.raises(tallygram.TallygramError, match="no label"):
        model.predict(["red fox"], only=["owl"])


def test_an_adjusted_fasttext_model_is_saved_and_pickled(tmp_path):
    original = load(FASTTEXT)
    old = original.predict(["my parcel is late"]).tolist()[0]
    original.adjust(rename={old: "new"}).save(tmp_path / "m.tgm")
    assert pickle.loads(pickle.dumps(load(tmp_path / "m.tgm"))).predict(["my parcel is late"]) == ["new"]
    assert fasttext.load_model(tmp_path / "m.tgm").predict("my parcel is late")[0] == ("__label__new",)


def test_the_threshold_is_the_lowest_whose_clopper_pearson_bound_reaches_the_precision(tickets, examples):
    model = Classifier("multinomial").fit(*tickets)
    valid = pd.read_csv(examples / "tickets-test.csv")
    probabilities = model.predict_proba(valid.text).max(axis=1)
    is_right = model.predict(valid.text) == valid.label.to_numpy()

    def bound(threshold):
        answers = is_right[probabilities >= threshold]
        test = stats.binomtest(int(answers.sum()), len(answers), alternative="greater")
        return test.proportion_ci(0.95, method="exact").low

    for precision in (0.55, 0.6, 0.65):
        expected = min(threshold for threshold in probabilities if bound(threshold) >= precision)
        for rows in (examples / "tickets-test.csv", (valid.text, valid.label)):
            assert model.adjust(precision=precision, valid=rows).min_probability == expected
    with pytest.raises(tallygram.TallygramError, match=r"at least 299 answers.* precision=0\.\d"):
        model.adjust(precision=0.99, valid=(valid.text, valid.label))
    with pytest.raises(tallygram.SettingError, match="valid"):
        model.adjust(precision=0.9)


@pytest.mark.parametrize(
    ("gained", "lost"), [(0, 1), (5, 5), (6, 4), (9, 0), (3, 14), (120, 80), (700, 2), (5000, 5300)]
)
def test_the_p_value_is_that_of_the_exact_binomial_test(gained, lost):
    this, other = bayes(["a", "a", "b"]), bayes(["b", "b", "a"])
    truth = np.repeat(["a", "b"], [gained, lost])
    against = this.evaluate(["red"] * len(truth), truth, against=other).against
    assert (against.only_this_right, against.only_other_right) == (gained, lost)
    assert against.p_value == pytest.approx(stats.binomtest(gained, len(truth)).pvalue, rel=1e-9, abs=0)


def test_a_language_model_has_an_id_and_a_note(tmp_path):
    model = LanguageModel.train(TEXTS, order=2)
    noted = model.adjust(note="three lines")
    noted.save(tmp_path / "m.tgm")
    assert (load(tmp_path / "m.tgm").note, load(tmp_path / "m.tgm").id) == ("three lines", noted.id)
    assert noted.id != model.id == noted.adjust(note="").id
