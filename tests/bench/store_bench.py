"""Times starting, importing, uploading and listing on both databases, at two sizes each.

    /usr/bin/python3 tests/bench/store_bench.py [sqlite|postgres] [start|models|jobs|uploads]...
"""

import contextlib
import json
import random
import shutil
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from stopwatch import Server, best_ms, heading, new_server, row

import pictures
from harness import HAAR_FILE, LBP_FILE, PORTRAIT
from postgres import Postgres

Report = Callable[[str, float], None]


def restart_ms(server: Server) -> float:
    times = []
    for _ in range(3):
        server.stop()
        times.append(best_ms(server.start, rounds=1))
    return min(times)


def start(flags: list[str], folder: Path, report: Report) -> None:
    with new_server(*flags, "--models", str(folder)) as server:
        report("Ready, empty", restart_ms(server))
        for i in range(500):
            shutil.copy(HAAR_FILE, folder / f"m{i}.xml")
        report("Ready, 500 models of 930 kB in a folder", restart_ms(server))
        report("Then the first detection", best_ms(lambda: server.ctl("detect", "m7", PORTRAIT), 1))


def models(flags: list[str], folder: Path, report: Report) -> None:
    with new_server(*flags) as server:
        report("`model import`, 930 kB",
               best_ms(lambda: server.ctl("model", "import", "large", HAAR_FILE)))
        for first, count in (0, 50), (50, 500):
            for i in range(first, count):
                server.ctl("model", "import", f"m{i}", LBP_FILE)
            report(f"`model import`, 52 kB, beside {count} models",
                   best_ms(lambda: server.ctl("model", "import", "small", LBP_FILE)))
            report(f"`model list`, {count} models", best_ms(lambda: server.ctl("model", "list")))
            report(f"Ready, {count} stored models", restart_ms(server))


def jobs(flags: list[str], folder: Path, report: Report) -> None:
    with new_server(*flags, "--role", "serve") as server:
        server.ctl("train", "m", *pictures.write_training_set(folder, 30, 20, 2), "--detach")
        [first] = server.json("job", "list")
        body = json.dumps({key: first[key] for key in ("model", "dataset", "options")}).encode()

        def create() -> None:
            status, _, answer = server.send("/v1/jobs", body)
            assert status == 200, answer

        for before, count in (1, 1000), (1000, 10_000):
            for _ in range(before + 3, count):
                create()
            report(f"Creating a job over HTTP, beside {count:,}", best_ms(create))
            report(f"`job list`, {count:,} jobs", best_ms(lambda: server.ctl("job", "list")))
            report(f"`/metrics`, {count:,} jobs", best_ms(lambda: server.get("/metrics")))


def uploads(flags: list[str], folder: Path, report: Report) -> None:
    rng = random.Random(1)
    with new_server(*flags) as server:
        for count, side in (5000, 32), (50_000, 32), (100, 2236):
            files = folder / str(count)
            files.mkdir()
            for i in range(count):
                (files / f"{i}.pgm").write_bytes(pictures.pgm(rng.randbytes(side * side), side))
            what = f"{count:,} files of {side * side // 1000:,} kB"
            for verb in "Uploading", "Uploading again":
                report(f"{verb}, {what}",
                       best_ms(lambda: server.ctl("dataset", "upload", "--positives", files), 1))
            [dataset] = server.json("dataset", "list")
            report(f"Deleting, {what}",
                   best_ms(lambda: server.ctl("dataset", "delete", dataset["name"]), 1))


def main() -> None:
    asked = sys.argv[1:]
    databases = ["sqlite", "postgres"]
    parts = [start, models, jobs, uploads]
    heading("What", "Database", "ms")
    for name in [each for each in databases if each in asked] or databases:
        for part in [each for each in parts if each.__name__ in asked] or parts:
            with contextlib.ExitStack() as stack:
                folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
                flags = []
                if name == "postgres":
                    flags = ["--database", stack.enter_context(Postgres(durable=True)).url()]
                part(flags, folder, lambda what, ms: row(what, name, ms))


if __name__ == "__main__":
    main()
