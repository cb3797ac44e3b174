#!/usr/bin/python3
"""Times whole cascadectl commands on a set of photos, and on ten copies of it.

    tests/bench/scaling_bench.py SHARED [evaluate|train]...

The set is OpenALPR's plates. Detection and evaluation use that project's own LBP cascade.
"""

import json
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from stopwatch import best_ms, heading, new_server, row

Commands = Iterator[tuple[str, list[object]]]


def write_copies(source: Path, lines: list[str], copies: int, folder: Path) -> Path:
    """Gives their info.dat. Bytes after its end make each JPEG another file to the store."""
    folder.mkdir()
    with (folder / "info.dat").open("w") as info:
        for copy in range(copies):
            for line in lines:
                name, boxes = line.split(maxsplit=1)
                photo = folder / f"{copy}-{Path(name).name}"
                photo.write_bytes((source / name).read_bytes() + bytes([copy]) + b"\xff\xd9")
                print(photo.name, boxes, file=info)
    return folder / "info.dat"


def evaluate(plates: Path, copies: int, out: Path) -> Commands:
    truth = json.loads((plates / "test.json").read_text())["images"]
    lines = [" ".join(map(str, [name, len(image["objects"]), *sum(image["objects"], [])]))
             for name, image in truth.items()]
    info = write_copies(plates / "test", lines, copies, out / "photos")
    yield "detect", ["detect", "openalpr_us", info.parent]
    yield "detect --draw", ["detect", "openalpr_us", info.parent, "--draw", out / "drawn"]
    command: list[object] = ["evaluate", "openalpr_us", "--data", info]
    yield "evaluate, with its upload", command
    yield "evaluate --report", [*command, "--report", out / "report.html"]


def train(plates: Path, copies: int, out: Path) -> Commands:
    lines = (plates / "train/info.dat").read_text().splitlines()
    info = write_copies(plates / "train", lines, copies, out / "photos")
    yield "createsamples -info", ["createsamples", "-info", info, "-vec", out / "plates.vec",
                                  "-num", 10_000, "-w", 40, "-h", 20]
    yield "dataset upload", ["dataset", "upload", "--data", info]
    for family in "channels", "lbp":
        yield f"train --features {family}", ["train", family, "--data", info, "--features", family]


def main() -> None:
    data = Path(sys.argv[1]) / "data"
    heading("command", "the set, s", "ten copies, s")
    for part in sys.argv[2:] or ["evaluate", "train"]:
        seconds: dict[str, list[float]] = {}
        for copies in 1, 10:
            with tempfile.TemporaryDirectory() as out, new_server() as server:
                server.ctl("model", "import", "openalpr_us", data / "cascades/openalpr_us.xml")
                commands = {"evaluate": evaluate, "train": train}[part]
                for name, command in commands(data / "plates", copies, Path(out)):
                    milliseconds = best_ms(lambda: server.ctl(*command), rounds=1)
                    seconds.setdefault(name, []).append(milliseconds / 1000)
        for name, times in seconds.items():
            row(name, *times)


if __name__ == "__main__":
    main()
