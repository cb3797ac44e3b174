"""Offers a server three times what it can answer, while the model in use keeps being replaced.

    /usr/bin/python3 tests/bench/soak.py [SECONDS [PHOTO...]]

A machine's speed drifts, so the peak throughput is measured anew, briefly, before each tenth of the
time. Prints throughput and resident memory for each tenth, and every status code. Fails on any code
but OK and RESOURCE_EXHAUSTED. The default is 600 seconds, on a portrait.
"""

import itertools
import re
import statistics
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "e2e"))
from harness import HAAR_FILE, PORTRAIT, Server  # noqa: E402

OVERLOAD = 3
SECONDS_BETWEEN_SWAPS = 3
COUNTER = re.compile(r'^cascaded_requests_total{code="(\w+)",method="(\w+)"} (\S+)$', re.MULTILINE)


@dataclass
class Part:
    """Requests a second, and the most memory that was seen."""
    peak: float
    offered: float
    answered: float
    megabytes: float


def codes(server: Server) -> dict[tuple[str, str], int]:
    return {(method, code): int(float(count))
            for code, method, count in COUNTER.findall(server.get("/metrics")[1])}


def megabytes(server: Server) -> float:
    status = Path(f"/proc/{server.process.pid}/status").read_text()
    return int(status.split("VmRSS:")[1].split()[0]) / 1000


def publish(server: Server, version: int) -> None:
    """Moves the alias in use to a version with bytes of its own, and deletes the one before."""
    file = server.data.parent / "model.xml"
    file.write_text(f"{HAAR_FILE.read_text()}<!-- {version} -->\n")
    server.ctl("model", "import", "faces", file)
    server.ctl("model", "alias", f"faces@{version}", "prod")
    if version > 1:
        server.ctl("model", "delete", f"faces@{version - 1}")


def soak(server: Server, seconds: float, photos: list[Path], parts: int = 10) -> list[Part]:
    versions = itertools.count(1)
    publish(server, next(versions))
    server.ctl("detect", "faces@prod", *photos)

    def bench(duration: float, *flags: object) -> dict[str, float]:
        return server.json("bench", "faces@prod", *photos, "--seconds", duration, *flags,
                           timeout=duration + 240)[0]

    def run(duration: float) -> Part:
        peak = bench(min(duration / 4, 3))["requests_per_second"]
        memory = 0.0
        with ThreadPoolExecutor() as pool:
            # More senders than the server's queue holds, or they would wait and not be refused.
            load = pool.submit(bench, duration, "--rate", OVERLOAD * peak, "--parallel", 128)
            while not wait([load], min(SECONDS_BETWEEN_SWAPS, duration / 3)).done:
                publish(server, next(versions))
                memory = max(memory, megabytes(server))
        tally = load.result()
        return Part(peak, (tally["requests"] + tally["refused"]) / duration,
                    tally["requests_per_second"], memory)

    return [run(seconds / parts) for _ in range(parts)]


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        server = Server(Path(folder))
        try:
            parts = soak(server, float(sys.argv[1]) if len(sys.argv) > 1 else 600,
                         [Path(name) for name in sys.argv[2:]] or [PORTRAIT])
            counts = codes(server)
        finally:
            server.kill()
    print("peak/s  offered/s  answered/s  most MB")
    for part in parts:
        print(f"{part.peak:6.0f} {part.offered:10.0f} {part.answered:11.0f} {part.megabytes:8.0f}")
    print(f"{statistics.mean(part.answered / part.peak for part in parts):.1%} of the peak")
    for (method, code), count in sorted(counts.items()):
        print(method, code, count)
    if {code for _, code in counts} - {"OK", "RESOURCE_EXHAUSTED"}:
        sys.exit("there were errors")


if __name__ == "__main__":
    main()
