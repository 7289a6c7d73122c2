"""Times whole processes side by side, and prints the ratios."""

import os
import re
import statistics
import subprocess
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from harness.workbench import Argument


class Cost(NamedTuple):
    seconds: float
    peak_bytes: int | None = None  # Not counting pages that are backed by files.


def watch_memory(pid: int, done: threading.Event, peaks: list[int]) -> None:
    while not done.wait(0.02):
        with suppress(OSError):
            status = Path(f"/proc/{pid}/status").read_text()
            peaks.extend(1024 * int(size) for size in re.findall(r"RssAnon:\s+(\d+)", status))


def run(
    *command: Argument,
    stdin: Path | None = None,
    stdout: Path | None = None,
    from_first_output: bool = False,
) -> Cost:
    with open(stdin or os.devnull, "rb") as source, open(stdout or os.devnull, "wb") as sink:
        start = time.perf_counter()
        process = subprocess.Popen(list(map(str, command)), stdin=source, stdout=sink, stderr=subprocess.PIPE)
        done = threading.Event()
        peaks: list[int] = []
        threading.Thread(target=watch_memory, args=(process.pid, done, peaks)).start()
        spans = growth(sink.fileno(), process) if from_first_output else None
        _, errors = process.communicate()
        seconds = spans or time.perf_counter() - start
        done.set()
    if process.returncode != 0:
        raise RuntimeError(f"{command} failed: {errors.decode(errors='replace')}")
    return Cost(seconds, max(peaks, default=None))


def growth(file: int, process: "subprocess.Popen[bytes]") -> float:
    """The time from a file's first byte to its last."""
    size, times = 0, []
    while process.poll() is None:
        if (now := os.fstat(file).st_size) > size:
            size = now
            times.append(time.perf_counter())
        time.sleep(0.001)
    return times[-1] - times[0]


def call(function: Callable[[], object]) -> Cost:
    """The cost of a call in this process, which leaves out start-up and reading."""
    start = time.perf_counter()
    function()
    return Cost(time.perf_counter() - start)


def in_turn(*costs: Cost) -> Cost:
    return Cost(sum(cost.seconds for cost in costs), max(cost.peak_bytes or 0 for cost in costs))


def warm(*paths: Path) -> None:
    """Reads files into the page cache."""
    for path in paths:
        with path.open("rb") as file:
            while file.read(1 << 24):
                pass


def median(costs: list[Cost]) -> Cost:
    peak = max(cost.peak_bytes or 0 for cost in costs)
    return Cost(statistics.median(cost.seconds for cost in costs), peak or None)


def race(ours: Callable[[], Cost], peer: Callable[[], Cost], repeats: int) -> tuple[Cost, Cost]:
    """Alternates the two sides, and returns each one's median time and highest memory."""
    rounds = [(ours(), peer()) for _ in range(repeats)]
    return median([cost for cost, _ in rounds]), median([cost for _, cost in rounds])


def megabytes(size: int | None) -> str:
    return f"{size / 2**20:,.0f} MB" if size else "-"


def table_row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def table_head(*names: str) -> None:
    print()
    table_row(*names)
    table_row(*["---"] * len(names))


def ratio_head() -> None:
    table_head("Job", "Peer", "Ratio", "Our time", "Peer's time", "Our memory", "Peer's memory")


def ratio_row(job: str, peer_name: str, ours: Cost, peer: Cost, digits: int = 1) -> None:
    times = [f"{cost.seconds:.3g} s" for cost in (ours, peer)]
    memory = [megabytes(cost.peak_bytes) for cost in (ours, peer)]
    table_row(job, peer_name, f"{peer.seconds / ours.seconds:.{digits}f}", *times, *memory)


def require(holds: bool, claim: str) -> None:
    """A ratio means nothing unless both sides computed the same thing."""
    if not holds:
        raise SystemExit(f"the two sides disagree; expected {claim}")
