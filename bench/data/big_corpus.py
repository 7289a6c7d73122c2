#!/usr/bin/env python3
"""Build DIR/{train,valid,test}.txt, about 35M tokens, from the prose in Debian 12 packages.

It needs apt-get (after `apt-get update`) and dpkg, and installs nothing. A line is one tokenised
sentence with its capitals, and no line comes twice, ignoring case and digits. Runs of 100 sentences
are held out: 1% for valid and 1% for test. Lines come in the packages' order, and about 60% are
from software manuals, so shuffle before taking a part. Debian's updates change the text slightly;
DIR/SOURCES.tsv lists the versions used.
"""

import argparse
import gzip
import html
import re
import struct
import subprocess
import tempfile
import zlib
from collections.abc import Iterator
from pathlib import Path

PACKAGES = """dict-gcide dict-wn dict-foldoc dict-jargon dict-devil sword-text-web sword-comm-mhcc
    sword-comm-tdavid anarchism fortunes debian-handbook linux-doc-6.1 python3.11-doc perl-doc
    postgresql-doc-15 libreoffice-help-en-us openjdk-17-doc python-django-doc erlang-doc racket-doc
    python-sqlalchemy-doc git-doc sqlite3-doc r-doc-html libboost1.74-doc sword-text-kjv llvm-16-doc
    qtbase5-doc-html python-astropy-doc python-sympy-doc octave-doc derby-doc db5.3-doc
    libglib2.0-doc""".split()

NO_PROSE = re.compile(r"<(script|style|pre|nav|head|note)\b.*?</\1>|<!--.*?-->", re.S | re.I)
BLOCK = re.compile(r"</?(?:p|div|li|d[dt]|t[dh]|h\d|title|blockquote|section|chapter)\b[^>]*>", re.I)
TAG = re.compile(r"<[^>]*>")
SENTENCE_END = re.compile(
    r'(?<=[\w)"]{2}[.!?])(?<!Mr\.)(?<!Dr\.)(?<!St\.)(?<!Mrs\.)\s+(?=["(]?[A-Z])'
    r'|(?<=[.!?]")\s+(?=[A-Z])'
)
TOKEN = re.compile(r"\w+(?:['.-]\w+)*|[^\w\s]")
UNWANTED_PATH = re.compile(
    r"translations/|/html/(?!en-US)[a-z]{2}-[A-Z]{2}/|/_modules/|/class-use/|/index-files/|genindex"
)
PLAIN_QUOTES = str.maketrans("\u2018\u2019\u201c\u201d", "''\"\"", "\u00b6\u200b\u00ad")


def without_markup(text: str) -> str:
    return html.unescape(TAG.sub("", BLOCK.sub("\n\n", NO_PROSE.sub(" ", text))))


def decoded(data: bytes) -> str:
    return data.decode("utf-8", "ignore")


def dictionary(path: Path) -> str:
    """A dictd file without its head words, pronunciations, [source tags] and {link} braces."""
    text = decoded(gzip.decompress(path.read_bytes()))
    if "devil" not in path.name:
        text = re.sub(r"(?m)^\S.*|^\s+(?:n|v|adj|adv)? ?\d+[:.] ", "\n\n", text)
    return re.sub(r"\[[^\[\]]*\]|\\[^\\\n]*\\|[{}]", "", text)


def sword_module(path: Path) -> str:
    """A SWORD module is zlib blocks, which the file beside it lists."""
    data, index = path.read_bytes(), Path(str(path)[:-1] + "s").read_bytes()
    blocks = (data[at : at + size] for at, size, _ in struct.iter_unpack("<III", index) if size)
    text = " ".join(decoded(zlib.decompress(block)) for block in blocks)
    return without_markup(text.replace("\0", " "))


def prose(path: Path) -> str:
    if path.suffix in (".html", ".htm", ".xhtml"):
        return without_markup(decoded(path.read_bytes()))
    if path.suffix == ".pod":
        text = re.sub(r"(?m)^[ \t=].*", "", decoded(path.read_bytes()))
        return re.sub(r"\b[A-Z]<([^<>]*)>", r"\1", text)
    if path.name.endswith(".dict.dz"):
        return dictionary(path)
    if re.search(r"t\.[bc]zz$", path.name):
        return sword_module(path)
    if "/games/fortunes/" in str(path) and "." not in path.name:
        return decoded(path.read_bytes()).replace("\n%\n", "\n\n")
    return ""


def sentences(folder: Path, seen: set[str]) -> Iterator[list[str]]:
    """The tokens of each sentence in an unpacked package, but for repeats, code and tables."""
    for path in sorted(folder.rglob("*"), key=str):
        if path.is_symlink() or not path.is_file() or UNWANTED_PATH.search(str(path)):
            continue
        paragraphs = re.split(r"\n\s*\n", prose(path).translate(PLAIN_QUOTES))
        for paragraph in (paragraph for paragraph in paragraphs if len(paragraph) >= 20):
            for sentence in SENTENCE_END.split(" ".join(paragraph.split())):
                key = re.sub(r"[^a-z]+", "", sentence.lower())
                if key in seen or len(key) < 0.65 * len(sentence) or not sentence.isprintable():
                    continue
                tokens = TOKEN.findall(sentence)
                words = sum(token.isalpha() and token.islower() for token in tokens)
                if 5 <= len(tokens) <= 150 and words >= 0.4 * len(tokens):
                    seen.add(key)
                    yield tokens


def build(folder: Path) -> None:
    lines: dict[str, list[str]] = {"valid": [], "test": [], "train": []}
    seen: set[str] = set()
    sources = []
    for package in PACKAGES:
        with tempfile.TemporaryDirectory() as work:
            subprocess.run(["apt-get", "-qq", "download", package], cwd=work, check=True)
            [deb] = Path(work).glob("*.deb")
            subprocess.run(["dpkg", "-x", deb, Path(work, package)], check=True)
            version = subprocess.check_output(["dpkg-deb", "-f", deb, "Version"], text=True).strip()
            count = 0
            for tokens in sentences(Path(work, package), seen):
                split = {49: "valid", 99: "test"}.get((len(seen) - 1) // 100 % 100, "train")
                lines[split].append(" ".join(tokens) + "\n")
                count += len(tokens)
        sources.append(f"{package}\t{version}\t{count}\n")
        print(sources[-1], end="", flush=True)
    folder.mkdir(parents=True, exist_ok=True)
    for split, text in lines.items():
        (folder / f"{split}.txt").write_text("".join(text), encoding="utf-8")
    # Written last, so its presence shows that the corpus is complete.
    (folder / "SOURCES.tsv").write_text("".join(sources))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", metavar="DIR", type=Path)
    build(parser.parse_args().folder)
