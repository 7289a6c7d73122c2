"""Learning from texts without a label, and from the labels' names."""

import pandas as pd
import pytest

from tallygram import Classifier, TallygramWarning

TEXTS = ["invoice wrong", "invoice again", "parcel lost", "parcel late"]
LABELS = ["billing", "billing", "delivery", "delivery"]
# Only these tell what `vat` and `truck` are about.
POOL = [f"{words} {number}" for words in ("invoice vat", "parcel truck") for number in range(20)]


def test_texts_frames_and_files_teach_new_words(tmp_path):
    file = tmp_path / "pool.txt"
    file.write_text("\n".join(POOL))
    for pool in (POOL, iter(POOL), pd.Series(POOL), pd.DataFrame({"id": 1, "text": POOL}), file):
        model = Classifier().fit(TEXTS, LABELS, unlabelled=pool)
        assert model.predict(["vat", "truck"]).tolist() == ["billing", "delivery"]


def test_a_frame_needs_neither_labels_nor_weights():
    rows = pd.DataFrame({"body": TEXTS, "shop": "a", "w": 1})
    pool = pd.DataFrame({"shop": "a", "body": POOL})
    model = Classifier(text="body", category="shop", weight="w").fit(rows, LABELS, unlabelled=pool)
    new = pd.DataFrame({"body": ["vat", "truck"], "shop": "a"})
    assert model.predict(new).tolist() == ["billing", "delivery"]


def test_a_method_that_cannot_use_them_says_so():
    with pytest.warns(TallygramWarning, match="unlabelled= needs method='auto'"):
        Classifier("multinomial").fit(TEXTS, LABELS, unlabelled=POOL)


def test_a_name_is_an_example_of_its_label():
    model = Classifier(use_label_names=True).fit(TEXTS, LABELS)
    assert model.predict(["delivery", "billing"]).tolist() == ["delivery", "billing"]


def test_minus_one_may_mean_no_label_unless_it_is_on_a_scale(recwarn):
    Classifier().fit(TEXTS, [-1, -1, 1, 1])
    assert not recwarn
    with pytest.warns(TallygramWarning, match="may mean no label.* unlabelled="):
        Classifier().fit(TEXTS, [0, 1, 2, -1])
