"""Labels that look like structure, unknown words, and budgets."""

import pytest

from tallygram import Classifier, LanguageModel, TallygramWarning, load

TEXTS = ["I can't pay", "my parcel is late"]
LABELS = ["billing", "delivery"]


@pytest.mark.parametrize(
    "label", ["(1, 2)", '{"a": 1}', "__label__a", "a __label__b", "c(a)", "[a, b]", "()"]
)
def test_a_label_in_memory_is_never_parsed(label, tmp_path):
    Classifier(method="multinomial").fit(TEXTS, [label, "other"]).save(tmp_path / "m.tgm")
    assert list(load(tmp_path / "m.tgm").predict(TEXTS)) == [label, "other"]


def test_a_small_batch_of_unknown_words_gets_a_warning():
    model = LanguageModel.train(TEXTS, order=2)
    with pytest.warns(TallygramWarning, match="unknown"):
        model.score_batch(["none of these words occurs there"])


def test_a_budget_does_not_change_a_kenlm_file(tmp_path):
    model = LanguageModel.train(TEXTS, order=2)
    model.save(tmp_path / "free.bin", to="kenlm")
    model.save(tmp_path / "bounded.bin", to="kenlm", memory="1M", temp_dir=tmp_path)
    assert (tmp_path / "free.bin").read_bytes() == (tmp_path / "bounded.bin").read_bytes()
