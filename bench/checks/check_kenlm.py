"""KenLM's binary files and command lines, against the real programs."""

import random
import re
import subprocess
import tempfile
import unittest
from pathlib import Path
from typing import Any

import numpy as np

from checks.check_lm import largest_gap
from harness.workbench import (
    PEERS,
    TALLYGRAM,
    kenlm_lines,
    output_of,
    query_summary,
    tallygram,
    tallygram_rows,
    unpacked,
)

TYPES = [
    "probing",
    "-r LOWER probing",
    "trie",
    "-q 7 -b 5 trie",
    "-a 22 trie",
    "-q 8 -a 3 trie",
    "-v trie",
    "-v -p 1.2 probing",
]


def tokens(output: str) -> tuple[list[tuple[str, str, str]], Any]:
    """Each token's word, number and match length, and the log probabilities, in query's output."""
    found = re.findall(r"(\S+)=(\d+) (\d+) (\S+)\t", output)
    return [token[:3] for token in found], np.array([float(token[3]) for token in found])


class KenlmFiles(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.train, self.test, self.arpa = (
            self.folder / name for name in ("train.txt", "test.txt", "m.arpa")
        )
        self.lines = kenlm_lines(unpacked("lm/ptb/valid.txt")).splitlines(keepends=True)
        self.train.write_text("".join(self.lines[:3000]))
        self.test.write_text("".join(self.lines[2900:]) + "\n")
        self.arpa.write_text(self.lmplz("-o", "4"))

    def lmplz(self, *flags: str) -> str:
        return output_of(PEERS / "lmplz", "-S", "50M", "--discount_fallback", *flags, stdin=self.train)

    def built(self, kind: str) -> Path:
        lower = [self.folder / f"{order}.arpa" for order in (1, 2, 3)]
        for path in lower if "LOWER" in kind else []:
            path.write_text(self.lmplz("-o", path.stem))
        flags = [flag.replace("LOWER", " ".join(map(str, lower))) for flag in kind.split()]
        output_of(PEERS / "build_binary", "-S", "50M", *flags, self.arpa, self.folder / "m.bin")
        return self.folder / "m.bin"

    def test_every_type_scores_as_query_does(self) -> None:
        for kind in TYPES:
            with self.subTest(kind=kind):
                model = self.built(kind)
                theirs = output_of(PEERS / "query", model, stdin=self.test)
                ours = output_of(TALLYGRAM, "kenlm", "query", model, stdin=self.test)
                self.assertEqual(tokens(ours)[0], tokens(theirs)[0])
                np.testing.assert_allclose(tokens(ours)[1], tokens(theirs)[1], atol=1e-5, rtol=0)
                for name, expected in query_summary(theirs).items():
                    self.assertAlmostEqual(query_summary(ours)[name], expected, delta=1e-3)
                totals = [float(total) for total in re.findall(r"Total: (\S+)", theirs)]
                converted = (
                    [self.folder / name for name in ("back.tgm", "back.arpa")]
                    if kind.endswith("trie") and "-v" not in kind
                    else []
                )
                for path in converted:
                    tallygram("lm", "convert", model, "-o", path)
                for path in [model, *converted]:
                    batched = [
                        row["log10_probability"] for row in tallygram_rows("lm", "score", path, self.test)
                    ]
                    np.testing.assert_allclose(batched, totals, atol=1e-4, rtol=1e-6)

    def test_query_scores_our_probing_file_as_our_arpa(self) -> None:
        for flags in ("--order 5", "--order 2 --smoothing katz", "--order 4 --prune 0,1,2"):
            outputs = []
            for name, kind in [("ours.arpa", "arpa"), ("ours.bin", "kenlm")]:
                tallygram(
                    "lm",
                    "train",
                    self.train,
                    *flags.split(),
                    "--to",
                    kind,
                    "-o",
                    self.folder / name,
                )
                outputs.append(output_of(PEERS / "query", self.folder / name, stdin=self.test))
            self.assertTrue(outputs[0] == outputs[1], flags)

    def test_lmplz_flags_have_its_effects(self) -> None:
        words = self.folder / "words.txt"
        words.write_text(" ".join(self.lines[:300]))
        self.train.write_text(self.train.read_text() + "\na <unk> the <s> end\n")
        for flags in (
            "-o 3",
            f"-o 4 --limit_vocab_file {words}",
            f"-o 3 --prune 0 0 1 --limit_vocab_file {words}",
        ):
            arguments = [*flags.split(), "--skip_symbols"]
            ours = output_of(TALLYGRAM, "kenlm", "lmplz", *arguments, stdin=self.train)
            self.assertLess(largest_gap(ours.encode(), self.lmplz(*arguments).encode()), 2e-3, flags)

    def test_damage_gives_an_error_or_scores(self) -> None:
        self.train.write_text("".join(self.lines[:4]))
        self.arpa.write_text(self.lmplz("-o", "4"))
        draw, damaged = random.Random(1), self.folder / "damaged.bin"
        for kind in TYPES[2:6]:
            content = self.built(kind).read_bytes()
            for turn in range(40):
                altered = bytearray(content)
                for _ in range(1 + turn):
                    altered[draw.randrange(88, 150 if turn % 4 == 0 else len(content))] = draw.randrange(256)
                damaged.write_bytes(altered)
                for command in (
                    ["score", damaged, self.train],
                    ["convert", damaged, "-o", self.arpa.with_name("x.arpa")],
                ):
                    done = subprocess.run(
                        [TALLYGRAM, "lm", *map(str, command)], capture_output=True, timeout=20
                    )
                    self.assertTrue(done.returncode in (0, 1) and b"a bug" not in done.stderr, done.stderr)
