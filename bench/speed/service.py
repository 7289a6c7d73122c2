"""A classifier in service: the pipe, strangers, drift, and the probabilities of several labels."""

import json
import re
import statistics
import subprocess
import time
from pathlib import Path
from typing import Any

from harness.timing import megabytes, table_head, table_row
from harness.trained import split, trained
from harness.workbench import TALLYGRAM, WORK, Argument, labelled, tallygram, tallygram_rows

ROUND_TRIPS = 10_000
#: Memory is read after so many lines, once the caches have filled, and again after the next number.
WARMING_LINES = 100_000
ALL_LINES = 1_000_000
#: So many lines and their answers fit in the two pipes.
LINES_PER_BURST = 100
#: So many of clinc150's out-of-scope rows are trained on.
NONE_ROWS = 100


def written(texts: list[str], label: str | None = None) -> Path:
    path = WORK / "service-rows.jsonl"
    path.write_text("".join(json.dumps({"text": text, "label": label}) + "\n" for text in texts))
    return path


class Server:
    """`predict` on a pipe."""

    def __init__(self, model: Path, *flags: str) -> None:
        command = [str(TALLYGRAM), "predict", str(model), "--json", "--quiet", "--answer-bad-rows", *flags]
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)

    def ask(self, lines: list[bytes]) -> None:
        assert self.process.stdin and self.process.stdout
        self.process.stdin.write(b"".join(lines))
        self.process.stdin.flush()
        for _ in lines:
            if not self.process.stdout.readline():
                raise RuntimeError("the process has ended")

    def memory(self) -> int:
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return 1024 * int(re.findall(r"RssAnon:\s+(\d+)", status)[0])

    def close(self) -> None:
        self.process.communicate()


def request(texts: list[str], number: int) -> bytes:
    """Each has a word of its own, and one in a hundred is bad."""
    if number % 100 == 99:
        return b"oops\n"
    return json.dumps({"id": number, "text": f"{texts[number % len(texts)]} ref{number}"}).encode() + b"\n"


def round_trips(model: Path, lines: list[bytes], *flags: str) -> list[float]:
    """In seconds, sorted."""
    server = Server(model, *flags)
    times = []
    for line in lines:
        start = time.perf_counter()
        server.ask([line])
        times.append(time.perf_counter() - start)
    server.close()
    return sorted(times)


def memory_in_service(model: Path, texts: list[str]) -> tuple[int, int]:
    """After the `WARMING_LINES`, and after `ALL_LINES`."""
    server = Server(model, "--format", "jsonl", "--id", "id")
    warm = 0
    for first in range(0, ALL_LINES, LINES_PER_BURST):
        if first == WARMING_LINES:
            warm = server.memory()
        server.ask([request(texts, number) for number in range(first, first + LINES_PER_BURST)])
    last = server.memory()
    server.close()
    return warm, last


def strangers_turned_away(has_none_label: bool) -> float:
    """Of clinc150's other out-of-scope rows, at the threshold that answers 90% of the test set."""
    strangers, _ = labelled("clinc150", "out-of-scope")
    more: list[Argument] = []
    if has_none_label:
        more = [written(strangers[:NONE_ROWS], "none"), "--none-label", "none"]
    model = trained("clinc150", *more).model

    def probabilities(rows: Path) -> list[float]:
        return [row["probability"] if row["label"] else 0 for row in tallygram_rows("predict", model, rows)]

    inside = sorted(probabilities(split("clinc150", "test")))
    threshold = inside[len(inside) // 10]
    return statistics.mean(found < threshold for found in probabilities(written(strangers[NONE_ROWS:])))


def drift_note(model: Path, texts: list[str]) -> str | None:
    done = subprocess.run(
        [TALLYGRAM, "predict", model, written(texts)], capture_output=True, text=True, check=True
    )
    return next((line for line in done.stderr.splitlines() if "texts differ" in line), None)


def several_labels(name: str) -> Any:
    return tallygram("eval", trained(name).model, split(name, "test"))


def main(_repeats: int) -> None:
    model = trained("banking77").model
    texts, _ = labelled("banking77", "test")
    requests = [request(texts, number) for number in range(ROUND_TRIPS)]
    plain = [" ".join(text.split()).encode() + b"\n" for text in texts]
    table_head("A round trip with a banking77 model", "Median", "99th percentile")
    for name, lines, flags in [
        ("JSON Lines with an id", requests, "--format jsonl --id id"),
        ("the same on one thread", requests, "--format jsonl --id id --threads 1"),
        ("plain lines", plain, "--format text"),
    ]:
        times = round_trips(model, lines, *flags.split())
        table_row(name, *(f"{1000 * times[int(share * len(times))]:.3f} ms" for share in (0.5, 0.99)))
    table_head(f"Memory after {WARMING_LINES:,} lines", f"After {ALL_LINES:,}")
    table_row(*map(megabytes, memory_in_service(model, texts)))

    table_head("clinc150", "Out-of-scope rows turned away while 90% of the others are answered")
    table_row("a threshold alone", f"{strangers_turned_away(False):.1%}")
    table_row(f"{NONE_ROWS} of them as `--none-label`", f"{strangers_turned_away(True):.1%}")

    table_head("Set", "Micro-F1", "Calibration error of the labels given", "Of the likeliest")
    for name in ("reuters", "cooking"):
        found = several_labels(name)
        errors = [f"{found[key]:.3f}" for key in ("calibration_error_of_labels", "calibration_error")]
        table_row(name, f"{100 * found['micro']['f1']:.1f}", *errors)
