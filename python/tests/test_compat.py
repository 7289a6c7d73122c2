"""The drop-in modules, by worked values. `bench/check` compares them with the real packages."""

import copy
import math
import pickle
import struct
import sys

import pytest

import tallygram
from tallygram.compat import fasttext, kenlm


@pytest.fixture
def model(examples, tmp_path):
    trained = tallygram.LanguageModel.train(examples / "animals.txt", order=2, smoothing="add-k")
    trained.save(tmp_path / "m.bin", "kenlm")
    config = kenlm.Config()
    config.load_method = 2
    return kenlm.Model(str(tmp_path / "m.bin"), config)


def test_kenlm_scores_sentences(model, tmp_path):
    assert (model.order, model.path) == (2, bytes(tmp_path / "m.bin"))
    assert model.score(b"red fox\nsits") == pytest.approx(-2.26324, abs=1e-5)
    assert model.score("fox", bos=False, eos=False) == pytest.approx(math.log10(1 / 8))
    assert model.perplexity("red fox sits") == pytest.approx(10 ** (2.26324 / 4), abs=1e-4)
    assert [step[1:] for step in model.full_scores("red zzz")] == [
        (2, False),
        (1, True),
        (1, False),
    ]
    assert [word in model for word in ("red", "<s>", "<unk>", "zzz")] == [True, True, False, False]
    assert pickle.loads(pickle.dumps(model)).score("red") == model.score("red")
    for path in (tmp_path / "nothing", __file__):
        with pytest.raises(OSError):
            kenlm.LanguageModel(path)


def test_kenlm_states(model):
    state, other = kenlm.State(), kenlm.State()
    model.BeginSentenceWrite(state)
    assert model.BaseScore(state, "red", state) == pytest.approx(math.log10(4 / 12))
    full = model.BaseFullScore(other, "red", other)
    assert (full.ngram_length, full.oov, full.log_prob) == (
        1,
        False,
        pytest.approx(math.log10(1 / 8)),
    )
    assert (
        len(
            {
                state,
                other,
                copy.copy(state),
                copy.deepcopy(state),
                pickle.loads(pickle.dumps(state)),
            }
        )
        == 1
    )
    model.NullContextWrite(other)
    assert other == kenlm.State() != state


def test_fasttext_gives_its_own_numbers(tmp_path):
    # One dimension: "up" has the row 4 and </s> has 0; the labels have 1 and 0.
    content = struct.pack("<14id3i2q", 793712314, 12, 1, 5, 5, 1, 5, 1, 3, 3, 0, 0, 0, 100, 0, 4, 2, 2, 9, -1)
    for entry, count in [(b"</s>", 9), (b"up", 2), (b"__label__a", 5), (b"__label__b", 3)]:
        content += entry + struct.pack("<xq?", count, entry.startswith(b"_"))
    (tmp_path / "m.bin").write_bytes(content + struct.pack("<x2q2fx2q2f", 2, 1, 0, 4, 2, 1, 1, 0))
    model = pickle.loads(pickle.dumps(fasttext.FastText._FastText(str(tmp_path / "m.bin"))))
    labels, probabilities = model.predict("up", k=-1)
    first = 1 / (1 + math.exp(-2))
    assert list(labels) == model.labels == ["__label__a", "__label__b"]
    assert probabilities == pytest.approx([first + 1e-5, 1 - first + 1e-5], abs=1e-7)
    assert model.predict(["up", ""], k=2, threshold=0.2)[0] == [
        ["__label__a"],
        ["__label__a", "__label__b"],
    ]
    with pytest.raises(ValueError, match="one line"):
        model.predict("up\n")
    for missing in (lambda: model.get_word_vector("up"), lambda: fasttext.train_supervised("x")):
        with pytest.raises(tallygram.NotSupportedError, match="tallygram.Classifier"):
            missing()


def test_install_takes_the_packages_names(monkeypatch):
    for name in ("kenlm", "fasttext", "fasttext.FastText"):
        monkeypatch.setitem(sys.modules, name, None)
    tallygram.compat.install()
    import kenlm as installed
    from fasttext.FastText import _FastText

    assert installed is kenlm and _FastText is fasttext._FastText
