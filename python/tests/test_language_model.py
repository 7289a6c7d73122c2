import doctest
import math
import pkgutil

import pytest

import tallygram
from tallygram import LanguageModel


def test_the_worked_values_hold(examples):
    model = LanguageModel.train(examples / "animals.txt", order=2, smoothing="add-k")
    assert model.score("red fox sits") == pytest.approx(-2.26324, abs=1e-5)
    assert model.score_batch(iter(["red fox sits"] * 5000)) == pytest.approx([-2.26324] * 5000, abs=1e-5)
    assert model.perplexity("red fox sits") == pytest.approx(10 ** (2.26324 / 4), abs=1e-4)
    assert model.perplexity_batch(["red fox sits"])[0] == model.perplexity(["red fox sits"])
    assert LanguageModel.train(examples / "animals.txt", smoothing="mle").score("old hen sits") == -math.inf
    chain = model.explain("red <b>")
    assert chain.factors[0].context == ["<s>"] and "&lt;b&gt;" in chain._repr_html_()


def test_an_iterable_and_a_file_give_one_model(examples, saved, tmp_path):
    with open(examples / "animals.txt") as lines:
        model = LanguageModel.train(lines, vocabulary={"red", "fox"}, memory="1M")
    (tmp_path / "words").write_text("fox\nred\n")
    assert saved(model) == saved(LanguageModel.train(examples / "animals.txt", vocabulary=tmp_path / "words"))
    model.save(tmp_path / "m.arpa.gz")
    assert tallygram.load(tmp_path / "m.arpa.gz").score("red owl") == model.score("red owl")


def test_it_predicts_generates_mixes_and_prunes():
    model = LanguageModel.train(["hot tea"] * 3 + ["hot soup"], order=2, smoothing="mle")
    assert model.next_words("hot") == [("tea", pytest.approx(0.75)), ("soup", pytest.approx(0.25))]
    assert model.generate("hot", temperature=0) == "hot tea"
    assert set(model.generate(count=50, seed=1)) == {"hot tea", "hot soup"}
    parts = [
        LanguageModel.train([text], 1, smoothing="mle", no_boundaries=True)
        for text in ("a a a b b", "a c c c c")
    ]
    assert 10 ** LanguageModel.mix(parts).score("a") == pytest.approx(0.4)
    assert LanguageModel.mix(parts, valid=["b c c c"]).weights == pytest.approx([0.25, 0.75])
    assert sum(model.prune(max_ngrams=8).ngram_counts) <= 8 < sum(model.ngram_counts)
    assert model.compact().score("hot tea") == pytest.approx(model.score("hot tea"), abs=1e-3)


def test_it_is_saved_as_any_kind_of_trie(examples, tmp_path):
    model = LanguageModel.train(examples / "animals.txt", order=3)
    path = tmp_path / "m.bin"
    # These are the type in KenLM's header, and whether the file has its words.
    for keywords, kind in [
        ({}, (2, 1)),
        ({"compact": True}, (5, 1)),
        ({"probability_bits": 6, "backoff_bits": 4}, (3, 1)),
        ({"pointer_bits": 22, "omit_words": True}, (4, 0)),
    ]:
        model.save(path, to="kenlm-trie", **keywords)
        assert (path.read_bytes()[96], path.read_bytes()[100]) == kind
        assert tallygram.load(path).score("red owl sits") == pytest.approx(
            model.score("red owl sits"), abs=1e-3
        )
    model.save(tmp_path / "a.tgm", compact=True)
    model.compact().save(tmp_path / "b.tgm")
    assert (tmp_path / "a.tgm").read_bytes() == (tmp_path / "b.tgm").read_bytes()
    for keywords, problem in [
        ({"to": "kenlm", "compact": True}, "kenlm-trie"),
        ({"to": "kenlm", "probability_bits": 8}, "only a KenLM trie"),
        ({"to": "kenlm-trie", "backoff_bits": 8}, "together with probabilities"),
        ({"to": "arpa", "omit_words": True}, "only a KenLM binary"),
    ]:
        with pytest.raises(ValueError, match=problem):
            model.save(path, **keywords)


def test_errors_have_our_classes_and_the_usual_ones(tmp_path):
    with pytest.raises(FileNotFoundError) as caught:
        tallygram.load(tmp_path / "nothing")
    assert isinstance(caught.value, tallygram.TallygramError)
    (tmp_path / "cut").write_bytes(b"\x89TGM")
    with pytest.raises(tallygram.ModelError):
        tallygram.load(tmp_path / "cut")
    with pytest.raises(tallygram.SettingError, match="order"):
        LanguageModel.train(["a"], order=0)


def test_the_examples_in_the_docstrings_hold():
    names = [
        "tallygram",
        *(f"tallygram.{own.name}" for own in pkgutil.iter_modules(tallygram.__path__)),
    ]
    results = [doctest.testmod(pkgutil.resolve_name(name)) for name in names if not name.endswith("_native")]
    assert sum(result.failed for result in results) == 0 < sum(result.attempted for result in results)
