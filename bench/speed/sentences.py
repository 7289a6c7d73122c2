"""`--split-sentences` against pySBD, on Reuters' stories with their lines wrapped as they were sent."""

import re
from itertools import accumulate

import pysbd

from harness.timing import Cost, call, race, ratio_head, ratio_row, require, run, table_head, table_row
from harness.workbench import TALLYGRAM, WORK, labelled

SAMPLE_BYTES = 300_000
#: A paragraph's first line is indented further than the two spaces of the others.
PARAGRAPH_START = re.compile(r"\n(?= {3})|\n\s*\n")
#: A table has wide gaps between its columns, or indented rows that end with no stop.
TABLE = re.compile(r"\S {3,}\S|\w *\n {3}")


def stories(split: str) -> list[str]:
    """The first stories that have no table, without their headlines."""
    chosen, size = [], 0
    for text in labelled("reuters", split)[0]:
        body = text.partition("\n")[2].rstrip()
        if body and not TABLE.search(body) and size < SAMPLE_BYTES:
            chosen.append(body)
            size += len(body)
    return chosen


def visible(text: str) -> str:
    return "".join(text.split())


def ends(texts: list[str]) -> set[int]:
    """How many visible characters there are up to the end of each text."""
    return set(accumulate(len(visible(text)) for text in texts))


def agreement_row(name: str, ours: set[int], theirs: set[int]) -> None:
    both = len(ours & theirs)
    shares = (both / len(among) for among in (theirs, ours, ours | theirs))
    table_row(name, len(theirs), len(ours), *(f"{share:.1%}" for share in shares))


def main(repeats: int) -> None:
    texts = stories("test")
    source, prepared = WORK / "stories.txt", WORK / "sentences.txt"
    source.write_text("\n\n".join(texts), encoding="utf-8")
    # pySBD ends a sentence at every line end, so it gets each paragraph unwrapped.
    paragraphs = [" ".join(part.split()) for text in texts for part in PARAGRAPH_START.split(text)]
    segmenter = pysbd.Segmenter(language="en", clean=False, char_span=True)
    spans: list[list[pysbd.utils.TextSpan]] = []

    def segment() -> Cost:
        spans.clear()
        return call(lambda: spans.extend(map(segmenter.segment, paragraphs)))

    command = ("prepare", source, "--split-sentences", "--threads", 1)
    costs = race(lambda: run(TALLYGRAM, *command, stdout=prepared), segment, repeats)
    sentences = prepared.read_text(encoding="utf-8").split("\n")
    require(visible("".join(sentences)) == visible("".join(texts)), "every visible character")

    theirs, start = set(), 0
    for paragraph, found in zip(paragraphs, spans, strict=True):
        theirs |= {start + len(visible(paragraph[: span.end])) for span in found}
        start += len(visible(paragraph))
    table_head("Boundaries", "pySBD's", "Ours", "Of pySBD's, shared", "Of ours, shared", "Of either, shared")
    for name, given in (("within stories", ends(texts)), ("within paragraphs", ends(paragraphs))):
        agreement_row(name, ends(sentences) - given, theirs - given)
    ratio_head()
    ratio_row(f"splitting {source.stat().st_size // 1000} KB into sentences", "pySBD", *costs, digits=0)
