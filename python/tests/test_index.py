import math
import pickle

import pytest

import tallygram
from tallygram import Index

ROWS = ["red fox runs", "red hen sits", "red fox sits", "old hen runs"]


@pytest.fixture(params=[None, 4], ids=["one shard", "many"])
def index(request):
    return Index.build(ROWS, shard_tokens=request.param)


def test_counts_and_places(index):
    assert index.count("red fox") == 2
    assert index.count_batch(["red", "<s> hen", "wolf", ""]).tolist() == [3, 0, 0, 0]
    assert index.count_batch(["hen sits"] * 20_000).sum() == 20_000
    found = index.search("sits", top=1, context=1)
    assert (found.count, found.matches) == (2, [("the data", 2, "hen", "sits", "")])


def test_the_chain_rule(index):
    factors = index.explain("old hen sits").factors
    assert [(factor.count, factor.history_count) for factor in factors] == [(1, 4), (1, 1), (0, 1), (1, 1)]
    assert factors[-1].log10_product == -math.inf
    assert 10 ** index.explain("old hen sits", order=2).factors[-1].log10_product == pytest.approx(1 / 8)
    counts = index.next_words("my red")
    assert counts.history == ["red"]
    assert [(next.word, next.count) for next in counts.next] == [("fox", 2), ("hen", 1)]
    assert set(index.generate(count=50)) == set(ROWS)
    with pytest.raises(tallygram.SettingError, match="order"):
        index.explain("red", order=0)


def test_overlap(index):
    overlaps = index.overlap(["my old hen runs", "wolf"], order=2)
    assert overlaps == [(4, 3, 0.75, "the data", 4), (1, 0, 0, None, None)]


def test_files_and_pickles(examples, tmp_path):
    built = Index.build(examples / "animals.txt", case="lower", memory="10M")
    built.save(tmp_path / "animals.tgi")
    for index in (tallygram.load(tmp_path / "animals.tgi"), pickle.loads(pickle.dumps(built))):
        index.verify()
        assert (index.id, index.rows, index.tokens) == (built.id, 4, 12)
        assert index.search("OLD").matches[0][:2] == (str(examples / "animals.txt"), 4)
        assert index.count_batch(examples / "animals.txt").tolist() == [1, 1, 1, 1]


def test_a_notebook_shows_text_as_text():
    index = Index.build(["<b>bold</b> move"])
    for result in (index.search("move"), index.explain("<b>bold</b>")):
        assert "&lt;b&gt;bold" in result._repr_html_()
        assert "<b>" not in result._repr_html_()
