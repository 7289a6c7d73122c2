"""A reader that follows docs/model-format.md, without the package, against hand-worked values."""

import json
import struct
from math import exp, isnan, log, log10
from pathlib import Path

import pytest

FIXTURES = Path(__file__).parents[2] / "crates/tallygram/tests/fixtures"
UNKNOWN, BEGIN, END = range(3)


class Container:
    def __init__(self, name, expected_version=1):
        file = (FIXTURES / f"format-{expected_version}" / name).read_bytes()
        signature, version, length = struct.unpack_from("<8sII", file)
        assert (signature, version) == (b"\x89TGM\r\n\x1a\n", expected_version)
        offset = 24 + length
        metadata = json.loads(file[24:offset])
        self.model = metadata["model"]
        self.sections = {}
        for section in metadata["sections"]:
            start = offset + -offset % 64
            offset = start + section["length"]
            self.sections[section["name"]] = file[start:offset]
        assert offset == len(file)

    def structs(self, name, fields):
        return list(struct.iter_unpack("<" + fields, self.sections[name]))

    def values(self, name, field):
        return [value for (value,) in self.structs(name, field)]

    def vocabulary(self):
        offsets = self.values("words.offsets", "I")
        spellings = self.sections["words.spellings"]
        return {spellings[offsets[n] : offsets[n + 1]].decode(): n for n in range(len(offsets) - 1)}

    def search_for_short_word(self, word):
        low, high = struct.unpack("<QI", word.ljust(11, b"\0") + bytes([len(word)]))
        slots = self.structs("words.slots", "QII")
        product = (low ^ self.model["words"]["seed"] ^ 0x243F6A8885A308D3) * (high ^ 0x9E3779B97F4A7C15)
        hashed = ((product >> 64) ^ product) * 0x9E3779B97F4A7C15 % 2**64
        home = hashed * len(slots) >> 64
        for step in range(self.model["words"]["longest_probe"]):
            slot_low, slot_high, number = slots[(home + step) % len(slots)]
            if (slot_low, slot_high) == (low, high):
                return number
            if slot_high == 0:
                break
        return None


class LanguageModel(Container):
    """An entry is an n-gram's word, log10 probability and log10 backoff, and its block's start and size."""

    def __init__(self, name):
        super().__init__(name)
        self.order = len(self.model["settings"]["ngrams"])

    def find(self, ngram):
        entry = self.entry(1, ngram[0])
        for order, word in enumerate(ngram[1:], 2):
            entry = entry and self.search(order, *entry[3:], word)
        return entry

    def conditional(self, ngram):
        entry = self.find(ngram)
        if entry and not isnan(entry[1]):
            return entry[1]
        history = self.find(ngram[:-1])
        return (history[2] if history else 0) + self.conditional(ngram[1:])

    def score(self, sentence):
        assert self.model["tokenizer"] == {"splitting": "whitespace-1", "case": "lower"}
        numbers = self.vocabulary()
        words = [BEGIN, *(numbers.get(token, UNKNOWN) for token in sentence.lower().split()), END]
        return sum(self.conditional(words[:end][-self.order :]) for end in range(2, len(words) + 1))


class Blocks(LanguageModel):
    def entry(self, order, index):
        if 1 < order == self.order:
            head, probability = self.structs(f"ngrams.{order}", "If")[index]
            backoff = start = 0
        else:
            head, probability, backoff, start = self.structs(f"ngrams.{order}", "IffI")[index]
        size = 0
        for _ in range(head & 63):
            size += 1 if size < 8 else (size * 7 + 19) // 20
        return ~head % 2**32 >> 6, probability, backoff, start, size

    def search(self, order, start, size, word):
        home = word * 0x9E3779B1 % 2**32 * size >> 32 if size > 8 else 0
        for step in range(size):
            entry = self.entry(order, start + (home + step) % size)
            if entry[0] >= word:
                return entry if entry[0] == word else None
        return None


class Compact(LanguageModel):
    def entry(self, order, index):
        shape = self.model["shapes"][order - 1]
        widths = shape["word_bits"], shape["probability_bits"], shape["backoff_bits"]
        bits = int.from_bytes(self.sections[f"records.{order}"], "little") >> index * sum(widths)
        bits, word = divmod(bits, 2 ** widths[0])
        bits, probability_code = divmod(bits, 2 ** widths[1])
        probability = self.values(f"probabilities.{order}", "f")[probability_code]
        backoff = self.values(f"backoffs.{order}", "f")[bits % 2 ** widths[2]]
        block = self.block(order, *divmod(index, shape["per_page"])) if order < self.order else (0, 0)
        return word, probability, backoff, *block

    def block(self, order, page, place):
        first, upper = self.structs(f"pages.{order}", "I12s")[page]
        unary = int.from_bytes(upper, "little")
        if unary == 0:
            start, end = self.values(f"offsets.{order}", "I")[first + place :][:2]
            return start, end - start
        sizes = [len(zeros) for zeros in f"{unary:b}"[::-1].split("1")]
        return first + sum(sizes[:place]), sizes[place]

    def search(self, order, start, size, word):
        entries = (self.entry(order, index) for index in range(start, start + size))
        return next((entry for entry in entries if entry[0] == word), None)


@pytest.mark.parametrize(("layout", "name"), [(Blocks, "language-model.tgm"), (Compact, "compact.tgm")])
def test_a_language_model_can_be_read_from_the_page(layout, name):
    # Kneser-Ney on ten lines of "a" and another word, with the discounts 0.5, 1 and 1.5. The adjusted
    # unigram counts are 1 for each of the eleven words, and 10 for </s>.
    spread = (11 * 0.5 + 1.5) / 21 / 13
    word = 0.5 / 21 + spread
    end = 8.5 / 21 + spread
    first = 8.5 / 10 + 1.5 / 10 * word
    second = 0.05 + 0.5 * (0.05 + 0.5 * word)
    third = 0.5 + 0.5 * (0.5 + 0.5 * end)
    model = layout(name)
    for last in [*"bcdefghij", "a-word-longer-than-its-key"]:
        assert model.score(f"A {last}") == pytest.approx(log10(first * second * third), abs=1e-5)
    assert model.score("a zzz") == pytest.approx(log10(first * 0.25 * spread * end), abs=1e-5)


def test_the_hash_table_agrees_with_the_spellings():
    model = Container("language-model.tgm")
    short = {word: number for word, number in model.vocabulary().items() if len(word) <= 11}
    assert len(short) == 13
    assert {word: model.search_for_short_word(word.encode()) for word in short} == short
    assert model.search_for_short_word(b"zzz") is None


def test_naive_bayes_can_be_read_from_the_page():
    model = Container("multinomial.tgm")
    features = model.vocabulary()
    classes = model.model["classes"]
    alpha = model.model["recipe"]["alpha"]
    cells = model.structs("counts.cells", "IIQ")
    scores = []
    for label, weight in enumerate(classes["label_weights"]):
        counts = {feature: count / 1e6 for feature, owner, count in cells if owner == label}
        size = sum(counts.values())
        score = log(weight / classes["weight"])
        for token in "chinese chinese chinese tokyo japan".split():
            score += log((counts.get(features[token], 0) + alpha) / (size + alpha * len(features)))
        scores.append(score)
    # The example of Manning, Raghavan and Schütze, which docs/methods.md works through.
    assert exp(scores[0]) / sum(map(exp, scores)) == pytest.approx(0.68976, abs=1e-5)


def unpacked(section, count, limit):
    """So many packed numbers below `limit` from the start of a section, and the rest of it."""
    width = max((limit - 1).bit_length(), 1)
    size = (count * width + 7) // 8 + 16
    bits = "".join(f"{byte:08b}" for byte in section[:size])
    return [int(bits[n * width : (n + 1) * width], 2) for n in range(count)], section[size:]


def test_an_index_can_be_read_from_the_page():
    index = Container("index.tgi", expected_version=2)
    words = list(index.vocabulary())
    tokens, suffixes = index.sections["tokens"], index.sections["suffixes"]
    texts = []
    for shard in index.model["shards"]:
        length = shard["tokens"] + shard["rows"] + 1
        text, tokens = unpacked(tokens, length, len(words))
        positions, suffixes = unpacked(suffixes, length, length)
        assert positions == sorted(range(length), key=lambda position: text[position:])
        texts.append("".join(words[word] for word in text))
    assert texts == ["\naba\n\nbc\n", "\nab\n"]
    assert index.structs("sources.runs", "QQQQ") == [(1, 1, 0, 14)]
    assert index.sections["sources.names"] == b"standard input"
