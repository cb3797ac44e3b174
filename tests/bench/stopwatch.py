"""What the benchmarks of the programs share: a server, a clock and Markdown tables."""

import contextlib
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

sys.dont_write_bytecode = True
sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "e2e"))
from harness import Server  # noqa: E402


@contextlib.contextmanager
def new_server(*flags: str) -> Iterator[Server]:
    with tempfile.TemporaryDirectory() as folder:
        server = Server(Path(folder), *flags)
        try:
            yield server
        finally:
            server.stop()


def best_ms(work: Callable[[], object], rounds: int = 3) -> float:
    times = []
    for _ in range(rounds):
        start = time.perf_counter()
        work()
        times.append(1000 * (time.perf_counter() - start))
    return min(times)


def row(*cells: object) -> None:
    def text(cell: object) -> str:
        if isinstance(cell, float):
            return f"{cell:.3g}" if cell < 100 else f"{cell:,.0f}"
        return str(cell)

    print("| " + " | ".join(map(text, cells)) + " |", flush=True)


def heading(*cells: str) -> None:
    print()
    row(*cells)
    print("|---" * len(cells) + "|")
