"""The index of wikitext2 against a plain scan, with one shard and with many."""

import random
import tempfile
import unittest
from bisect import bisect_right
from collections import Counter
from itertools import accumulate
from pathlib import Path
from typing import ClassVar

from harness.workbench import TALLYGRAM, json_lines, output_of, tallygram, tallygram_rows, unpacked


class Scan:
    """The corpus as one string, with a space on each side of every token."""

    def __init__(self, path: Path) -> None:
        self.rows = [line.decode().split(" ") for line in map(single_spaced, path.read_bytes().splitlines())]
        lines = [f" {' '.join(row)} \n".encode() for row in self.rows]
        self.text = b"".join(lines)
        self.row_ends = list(accumulate(map(len, lines)))

    def offsets(self, phrase: list[str]) -> list[int]:
        needle = f" {' '.join(phrase)} ".encode()
        offsets = [self.text.find(needle)]
        while offsets[-1] >= 0:
            offsets.append(self.text.find(needle, offsets[-1] + 1))
        return offsets[:-1]

    def row_at(self, offset: int) -> int:
        return bisect_right(self.row_ends, offset) + 1

    def followers(self, phrase: list[str]) -> Counter[str]:
        length = len(f" {' '.join(phrase)} ".encode())
        counts: Counter[str] = Counter()
        for offset in self.offsets(phrase):
            start = offset + length
            is_row_end = self.text[start : start + 1] == b"\n"
            counts["</s>" if is_row_end else self.text[start : self.text.index(b" ", start)].decode()] += 1
        return counts

    def match_lengths(self, words: list[str]) -> list[int]:
        """For each word, how long a run from it on occurs."""
        lengths = []
        end = 0
        for start in range(len(words)):
            end = max(end, start)
            while end < len(words) and f" {' '.join(words[start : end + 1])} ".encode() in self.text:
                end += 1
            lengths.append(end - start)
        return lengths


def single_spaced(line: bytes) -> bytes:
    return b" ".join(line.split())


class Index(unittest.TestCase):
    folder: ClassVar[Path]
    scan: ClassVar[Scan]
    indexes: ClassVar[list[Path]]

    @classmethod
    def setUpClass(cls) -> None:
        cls.folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        corpus = unpacked("lm/wikitext2/train.txt")
        cls.scan = Scan(corpus)
        cls.indexes = [cls.folder / "one.tgi", cls.folder / "many.tgi"]
        assert tallygram("index", corpus, "-o", cls.indexes[0])["shards"] == 1
        assert tallygram("index", corpus, "-o", cls.indexes[1], "--shard-tokens", 200_000)["shards"] > 10

    def written(self, texts: list[list[str]]) -> Path:
        path = self.folder / "texts.txt"
        path.write_text("".join(" ".join(words) + "\n" for words in texts), encoding="utf-8")
        return path

    def passages(self, lengths: list[int]) -> list[list[str]]:
        chance = random.Random(0)
        rows = [row for row in self.scan.rows if len(row) > max(lengths)]
        passages = []
        for length in lengths:
            row = chance.choice(rows)
            start = chance.randrange(len(row) - length + 1)
            passages.append(row[start : start + length])
        return passages

    def test_counts_and_places(self) -> None:
        phrases = self.passages([1, 2, 3, 5, 9, 40] * 12)
        phrases += [phrase[::-1] for phrase in phrases[:24]] + [["the"], ["<unk>", "<unk>"], ["=", "="]]
        expected = []
        for offsets in map(self.scan.offsets, phrases):
            expected.append((len(offsets), [self.scan.row_at(offset) for offset in offsets[:10]]))
        for index in self.indexes:
            output = output_of(TALLYGRAM, "search", index, "--json", stdin=self.written(phrases))
            found = [(row["count"], [match["row"] for match in row["matches"]]) for row in json_lines(output)]
            self.assertEqual(found, expected)

    def test_next_words(self) -> None:
        for phrase in [["the"], ["."], ["of", "the"], *self.passages([1, 2, 3, 12])]:
            followers = self.scan.followers(phrase)
            for index in self.indexes:
                found = tallygram("lm", "next", index, f" {' '.join(phrase)}", "--order", len(phrase) + 1)
                self.assertEqual((found["history"], found["history_count"]), (phrase, followers.total()))
                counts = [next["count"] for next in found["next"]]
                self.assertEqual(counts, [followers[next["word"]] for next in found["next"]])
                self.assertEqual(counts, [count for _, count in followers.most_common(10)])

    def test_overlap(self) -> None:
        held_out = [row[:25] for row in Scan(unpacked("lm/wikitext2/test.txt")).rows if len(row) > 25][:8]
        quotations = self.passages([7, 8, 13, 30])
        texts = held_out[4:] + [
            [*row[:9], *quoted, *row[9:]] for row, quoted in zip(held_out, quotations, strict=False)
        ]
        expected = []
        for words in texts:
            lengths = self.scan.match_lengths(words)
            runs = [range(start, start + length) for start, length in enumerate(lengths)]
            covered = {position for run in runs if len(run) >= 8 for position in run}
            longest = max(runs, key=len)
            row = self.scan.row_at(self.scan.offsets(words[longest.start : longest.stop])[0])
            expected.append((len(words), len(longest), len(covered) / len(words), row))
        for index in self.indexes:
            found = tallygram_rows("overlap", index, self.written(texts))
            names = ("tokens", "longest_match", "covered", "match_row")
            self.assertEqual([tuple(row[name] for name in names) for row in found], expected)
