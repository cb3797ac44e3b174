"""Offers a server three times what it can answer, while the model in use keeps being replaced.

    /usr/bin/python3 tests/bench/soak.py [SECONDS [PHOTO...]]

Prints throughput and resident memory for each tenth of the time, and every status code. Fails on
any code but OK and RESOURCE_EXHAUSTED. The default is 600 seconds, on a portrait.
"""

import re
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "e2e"))
from harness import HAAR_FILE, PORTRAIT, Server  # noqa: E402

OVERLOAD = 3
SECONDS_BETWEEN_SWAPS = 3
COUNTER = re.compile(r'^cascaded_requests_total{code="(\w+)",method="(\w+)"} (\S+)$', re.MULTILINE)


@dataclass
class Sample:
    time: float
    answered: int
    megabytes: float


@dataclass
class Result:
    peak: float
    offered: float
    answered: float
    swaps: int
    samples: list[Sample]
    codes: dict[tuple[str, str], int]


def codes(server: Server) -> dict[tuple[str, str], int]:
    return {(method, code): int(float(count))
            for code, method, count in COUNTER.findall(server.get("/metrics")[1])}


def sample(server: Server) -> Sample:
    status = Path(f"/proc/{server.process.pid}/status").read_text()
    kilobytes = int(status.split("VmRSS:")[1].split()[0])
    return Sample(time.monotonic(), codes(server)["Detect", "OK"], kilobytes / 1000)


def publish(server: Server, version: int) -> None:
    """Moves the alias in use to a version with bytes of its own, and deletes the one before."""
    file = server.data.parent / "model.xml"
    file.write_text(f"{HAAR_FILE.read_text()}<!-- {version} -->\n")
    server.ctl("model", "import", "faces", file)
    server.ctl("model", "alias", f"faces@{version}", "prod")
    if version > 1:
        server.ctl("model", "delete", f"faces@{version - 1}")


def soak(server: Server, seconds: float, photos: list[Path]) -> Result:
    def bench(duration: float, *flags: object) -> dict[str, float]:
        return server.json("bench", "faces@prod", *photos, "--seconds", duration, *flags,
                           timeout=duration + 240)[0]

    def peak() -> float:
        return max(bench(min(seconds / 10, 5), "--parallel", senders)["requests_per_second"]
                   for senders in (4, 16))

    publish(server, version := 1)
    before = peak()
    samples = [sample(server)]
    period = min(SECONDS_BETWEEN_SWAPS, seconds / 10)
    with ThreadPoolExecutor() as pool:
        # More senders than the server's queue holds, or they would wait and not be refused.
        load = pool.submit(bench, seconds, "--rate", OVERLOAD * before, "--parallel", 128)
        while not load.done():
            publish(server, version := version + 1)
            samples.append(sample(server))
            time.sleep(max(0, samples[0].time + (version - 1) * period - time.monotonic()))
    tally = load.result()
    return Result(max(before, peak()), (tally["requests"] + tally["refused"]) / seconds,
                  tally["requests_per_second"], version - 1, samples, codes(server))


def report(result: Result) -> None:
    step = max(1, len(result.samples) // 10)
    print("until s  answered/s  most MB")
    for start in range(0, len(result.samples) - 1, step):
        part = result.samples[start:start + step + 1]
        rate = (part[-1].answered - part[0].answered) / (part[-1].time - part[0].time)
        print(f"{part[-1].time - result.samples[0].time:7.0f}  {rate:10.0f}"
              f"  {max(each.megabytes for each in part):7.0f}")
    print(f"peak {result.peak:.0f} a second, offered {result.offered:.0f}, answered",
          f"{result.answered:.0f} ({result.answered / result.peak:.1%}); {result.swaps} swaps")
    for (method, code), count in sorted(result.codes.items()):
        print(f"{method} {code} {count}")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        server = Server(Path(folder))
        try:
            result = soak(server, float(sys.argv[1]) if len(sys.argv) > 1 else 600,
                          [Path(name) for name in sys.argv[2:]] or [PORTRAIT])
        finally:
            server.kill()
    report(result)
    if {code for _, code in result.codes} - {"OK", "RESOURCE_EXHAUSTED"}:
        sys.exit("there were errors")


if __name__ == "__main__":
    main()
